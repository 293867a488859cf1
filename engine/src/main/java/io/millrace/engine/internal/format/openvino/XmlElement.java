package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.ModelException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** An element of an XML file. */
record XmlElement(String tag, Map<String, String> attributes, List<XmlElement> children, String text) {
    private static final XmlElement ABSENT = new XmlElement("", Map.of(), List.of(), "");

    /** Several times the size of the largest published networks, and little enough for a small heap. */
    private static final int MAX_ELEMENTS = 500_000;

    /** Parses a file and returns its root. A DOCTYPE is refused, which rules out entity expansion. */
    static XmlElement parse(byte[] xml, int maxNesting) {
        Tree tree = new Tree(maxNesting);
        try {
            SAXParserFactory parsers = SAXParserFactory.newDefaultInstance();
            parsers.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            parsers.newSAXParser().parse(new ByteArrayInputStream(xml), tree);
            return tree.root;
        } catch (SAXParseException e) {
            throw new ModelException("the XML cannot be read at line " + e.getLineNumber() + ": " + e.getMessage(), e);
        } catch (SAXException | IOException | ParserConfigurationException e) {
            throw new ModelException("the XML cannot be read: " + e, e);
        }
    }

    /** An attribute, or the empty string. */
    String get(String key) {
        return attributes.getOrDefault(key, "");
    }

    long integer(String key, long fallback) {
        return get(key).isEmpty() ? fallback : Long.parseLong(get(key));
    }

    /** The first child with this tag, or an empty element. */
    XmlElement child(String childTag) {
        return all(childTag).findFirst().orElse(ABSENT);
    }

    Stream<XmlElement> all(String childTag) {
        return children.stream().filter(child -> child.tag.equals(childTag));
    }

    private static final class Tree extends DefaultHandler {
        private final int maxNesting;
        private final Deque<XmlElement> open = new ArrayDeque<>();
        private final StringBuilder text = new StringBuilder();
        private XmlElement root = ABSENT;
        private int count;

        Tree(int maxNesting) {
            this.maxNesting = maxNesting;
        }

        @Override
        public void startElement(String uri, String localName, String tag, Attributes attributes) {
            if (open.size() >= maxNesting) {
                throw new ModelException("the XML nests deeper than the limit of " + maxNesting + " levels");
            }
            count += 1 + attributes.getLength() / 4;
            if (count > MAX_ELEMENTS) {
                throw new ModelException("the XML is past the limit of " + MAX_ELEMENTS + " elements");
            }
            Map<String, String> values = new HashMap<>();
            for (int i = 0; i < attributes.getLength(); i++) {
                values.put(attributes.getQName(i), attributes.getValue(i));
            }
            open.push(new XmlElement(tag, Map.copyOf(values), new ArrayList<>(), ""));
            text.setLength(0);
        }

        @Override
        public void characters(char[] characters, int start, int length) {
            text.append(characters, start, length);
        }

        @Override
        public void endElement(String uri, String localName, String tag) {
            XmlElement begun = open.pop();
            root = new XmlElement(
                    tag,
                    begun.attributes,
                    List.copyOf(begun.children),
                    text.toString().strip());
            if (!open.isEmpty()) {
                open.element().children.add(root);
            }
        }
    }
}
