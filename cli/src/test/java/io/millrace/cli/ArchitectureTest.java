package io.millrace.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.properties.CanBeAnnotated;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The structure of all the modules. The engine's own test holds its inside. */
class ArchitectureTest {
    private static final Path FLINK_INTERNALS = Path.of("src/test/resources/flink-internals.txt");

    /** Each module, and the modules that it may use. */
    private static final Map<String, List<String>> ARROWS = Map.of(
            "video", List.of("engine"),
            "operators", List.of("engine"),
            "tasks", List.of("engine", "operators"),
            "sql", List.of("engine", "operators", "tasks"),
            "jobs", List.of("engine", "video", "operators", "tasks"),
            "local", List.of(),
            "cli", List.of("engine", "video", "operators", "tasks", "jobs", "local"));

    private static final JavaClasses ALL = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/shaded/") && !location.contains("/test/"))
            .importPackages(ARROWS.keySet().stream()
                    .map(module -> "io.millrace." + module)
                    .toList());

    @Test
    void modulesDependOnlyOnThoseBelowThem() {
        assertThat(ALL)
                .extracting(ArchitectureTest::module)
                .contains("operators", "tasks", "sql", "jobs", "local", "cli");
        assertThat(ALL.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> {
                            String from = module(use.getOriginClass());
                            String to = module(use.getTargetClass());
                            return !to.isEmpty()
                                    && !to.equals(from)
                                    && !ARROWS.get(from).contains(to);
                        }))
                .isEmpty();
    }

    @Test
    void onlyJobsAndWhatRunsThemKnowKafka() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.millrace.jobs..", "io.millrace.local..", "io.millrace.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..kafka..")
                .check(ALL);
    }

    @Test
    void internalPackagesFormNoCycle() {
        slices().matching("io.millrace.(**)")
                .should()
                .beFreeOfCycles()
                .check(ALL.that(resideInAPackage("..internal..")));
    }

    @Test
    void theCommandsPackagesFormNoCycle() {
        slices().matching("io.millrace.cli.(*)..").should().beFreeOfCycles().check(ALL);
    }

    /** A Flink upgrade can break each of these, so a new one is a decision. */
    @Test
    void theNonPublicFlinkApiInUseIsTheListedOne() throws IOException {
        SortedSet<String> used = new TreeSet<>();
        for (JavaClass user : ALL) {
            nonPublicFlinkApi(user).forEach(api -> used.add(user.getPackageName() + " " + api));
        }
        if (Boolean.getBoolean("millrace.rewrite")) {
            Files.write(FLINK_INTERNALS, used);
        }

        assertThat(used)
                .as("use Flink's public API, or run this test with -Dmillrace.rewrite=true to update "
                        + FLINK_INTERNALS)
                .containsExactlyInAnyOrderElementsOf(Files.readAllLines(FLINK_INTERNALS));
    }

    /** The types without a stability annotation, and the internal members of those with one. */
    private static Stream<String> nonPublicFlinkApi(JavaClass user) {
        Stream<String> types = user.getDirectDependenciesFromSelf().stream()
                .map(use -> use.getTargetClass().getBaseComponentType())
                .filter(type -> isFlink(type) && !type.isAnnotation() && !isPublicApi(type))
                .map(JavaClass::getName);
        Stream<String> members = user.getAccessesFromSelf().stream()
                .map(JavaAccess::getTarget)
                .flatMap(target -> target.resolveMember().stream())
                .filter(member -> isFlink(member.getOwner())
                        && isPublicApi(member.getOwner())
                        && hasAny(member, "Internal", "VisibleForTesting"))
                .map(member -> member.getOwner().getName() + "#" + member.getName());
        return Stream.concat(types, members);
    }

    private static boolean isFlink(JavaClass type) {
        return type.getName().startsWith("org.apache.flink.");
    }

    private static boolean isPublicApi(JavaClass type) {
        return hasAny(type, "Public", "PublicEvolving")
                || (!hasAny(type, "Internal", "Experimental")
                        && type.getEnclosingClass()
                                .filter(ArchitectureTest::isPublicApi)
                                .isPresent());
    }

    private static boolean hasAny(CanBeAnnotated element, String... annotations) {
        return Stream.of(annotations).anyMatch(name -> element.isAnnotatedWith("org.apache.flink.annotation." + name));
    }

    /** Empty for a class that is not Millrace's. */
    private static String module(JavaClass type) {
        String name = type.getBaseComponentType().getName();
        return name.startsWith("io.millrace.") ? name.split("\\.")[2] : "";
    }
}
