package io.millrace.local.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.Channel;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInitializer;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.DefaultFullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.FullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaderNames;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaderValues;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpMethod;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpServerCodec;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpVersion;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.QueryStringDecoder;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;

/**
 * Makes Flink's REST API refuse every request that would change something. The API has no login, and {@code
 * web.submit.enable} only hides the upload of jars, so any local user could otherwise run code as this one. Flink finds
 * it as a service.
 */
public final class ReadOnlyRest implements InboundChannelHandlerFactory {
    /** Off unless it is asked for, since every cluster that has this jar on its class path loads the service. */
    public static final ConfigOption<Boolean> ENABLED =
            ConfigOptions.key("millrace.rest.read-only").booleanType().defaultValue(false);

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Optional<ChannelHandler> createHandler(Configuration options, Map<String, String> responseHeaders) {
        return options.get(ENABLED) ? Optional.of(new Installer()) : Optional.empty();
    }

    /** Flink would put the filter behind the handler that writes uploads to disk. */
    private static final class Installer extends ChannelInitializer<Channel> {
        @Override
        protected void initChannel(Channel channel) {
            String codec = channel.pipeline().context(HttpServerCodec.class).name();
            channel.pipeline().addAfter(codec, "read-only", new Filter());
        }
    }

    private static final class Filter extends ChannelInboundHandlerAdapter {
        private static final Set<HttpMethod> READING = Set.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS);
        private static final byte[] REFUSAL =
                "{\"errors\":[\"This cluster's REST API is read-only.\"]}".getBytes(UTF_8);

        /** Whether the request whose parts are arriving was refused. */
        private boolean refused;

        @Override
        public void channelRead(ChannelHandlerContext context, Object part) {
            if (part instanceof HttpRequest request) {
                refused = !onlyReads(request);
                if (refused) {
                    var unused = context.writeAndFlush(refusal());
                }
            }
            if (refused) {
                ReferenceCountUtil.release(part);
            } else {
                context.fireChannelRead(part);
            }
        }

        /** For YARN's proxy, Flink also cancels and stops jobs on a GET. */
        private static boolean onlyReads(HttpRequest request) {
            try {
                // Flink's router decodes a path twice.
                String path = QueryStringDecoder.decodeComponent(new QueryStringDecoder(request.uri()).path());
                return READING.contains(request.method()) && !path.contains("/yarn-");
            } catch (IllegalArgumentException badEscape) {
                return false;
            }
        }

        private static FullHttpResponse refusal() {
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, HttpResponseStatus.FORBIDDEN, Unpooled.wrappedBuffer(REFUSAL));
            response.headers()
                    .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
                    .setInt(HttpHeaderNames.CONTENT_LENGTH, REFUSAL.length);
            return response;
        }
    }
}
