package io.millrace.engine;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses ENGINE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/test/"))
            .importPackages("io.millrace.engine");

    @Test
    void onlyTheRuntimePackageKnowsOnnxRuntime() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.runtime..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("ai.onnxruntime..")
                .check(ENGINE);
    }

    @Test
    void internalPackagesHaveNoCycles() {
        slices().matching("io.millrace.engine.internal.(**)")
                .should()
                .beFreeOfCycles()
                .check(ENGINE);
    }

    @Test
    void internalPackagesHaveNoCyclesWithTheirSubpackagesCountedIn() {
        slices().matching("io.millrace.engine.internal.(*)..")
                .should()
                .beFreeOfCycles()
                .check(ENGINE);
    }

    @Test
    void formatsDoNotKnowEachOther() {
        slices().matching("..internal.format.(*)..")
                .should()
                .notDependOnEachOther()
                .check(ENGINE);
    }

    @Test
    void graphsAndFormatsKnowNothingOfTasks() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.graph..", "..internal.format..", "..engine.tensor..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..engine.task..", "..engine.image..")
                .check(ENGINE);
    }

    @Test
    void theEngineKnowsNeitherFlinkNorKafka() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.flink..", "org.apache.kafka..")
                .check(ENGINE);
    }
}
