package io.millrace.engine.internal.source;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.ModelException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A folder on this disk. A link may lead only to a file in the folder, or to one beside another link's target, which
 * is how the hub's cache and Kubernetes volumes are laid out.
 */
public final class LocalFolder implements Folder {
    private final Path root;
    private final Set<Path> allowed = new HashSet<>();

    LocalFolder(Path root) {
        this.root = root;
    }

    /** Lets links lead to wherever the model's own entry file does. */
    public void trust(String entry) throws IOException {
        allowed.add(requireNonNull(root.resolve(entry).toRealPath().getParent()));
    }

    @Override
    public Optional<Path> find(String name) throws IOException {
        Path file = root.resolve(name);
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        Path real = file.toRealPath();
        if (!allowed.isEmpty()
                && !real.startsWith(root.toRealPath())
                && allowed.stream().noneMatch(real::startsWith)) {
            throw new ModelException("the file '" + name + "' is a link to a file outside the model's folder");
        }
        return Optional.of(file);
    }

    @Override
    public List<String> list() {
        String[] names = root.toFile().list();
        return names == null ? List.of() : Arrays.stream(names).sorted().toList();
    }

    @Override
    public Optional<Folder> hubRoot() {
        return Optional.ofNullable(root.endsWith("onnx") ? root.getParent() : null)
                .map(parent -> {
                    LocalFolder above = new LocalFolder(parent);
                    above.allowed.addAll(allowed);
                    return above;
                });
    }

    @Override
    public Folder child(String name) {
        return new LocalFolder(root.resolve(name));
    }
}
