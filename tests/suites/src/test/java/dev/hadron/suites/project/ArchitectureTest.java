package dev.hadron.suites.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.hadron.engine.Variable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The layers. Each class is in one, and may use only its own and those listed for it. */
@Tag("project")
class ArchitectureTest {
  static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.hadron");

  /** Members are packages with their sub-packages, or, in the root package, classes by name. */
  private record Layer(String name, String members, String uses) {
    boolean has(JavaClass type) {
      String path = type.getName().substring("dev.hadron.".length());
      return Stream.of(members.split(" "))
          .anyMatch(
              member ->
                  path.equals(member)
                      || path.startsWith(member + ".")
                      || path.startsWith(member + "$"));
    }

    boolean mayUse(Layer other) {
      return equals(other)
          || other.name.equals("vocabulary")
          || List.of(uses.split(" ")).contains(other.name);
    }
  }

  private static final String CORE =
      "engine memory ir format backend jvm compile runtime dispatch arrays functions hybrid entry";

  private static final List<Layer> LAYERS =
      List.of(
          new Layer(
              "vocabulary",
              "DType Shape Context GradientMode StorageType HadronException TaskFailedException"
                  + " OutOfDeviceMemoryException package-info internal.base",
              ""),
          new Layer("engine", "engine internal.engine", ""),
          new Layer("memory", "internal.memory", "engine"),
          new Layer("ir", "internal.ir", ""),
          new Layer("format", "internal.format", "memory ir"),
          new Layer("backend", "internal.backend", "engine memory ir"),
          new Layer("jvm", "internal.jvm", "memory ir backend"),
          new Layer("compile", "internal.compile", "ir backend"),
          new Layer("runtime", "internal.runtime", "engine memory ir backend jvm compile"),
          new Layer("dispatch", "internal.dispatch", "engine memory ir compile runtime"),
          new Layer(
              "arrays",
              "NDArray Index Composite Pointwise CustomFunction internal.ops",
              "engine memory ir format jvm compile runtime dispatch"),
          new Layer("layers", "internal.layers", "ir backend jvm arrays"),
          new Layer("functions", "ops", "ir dispatch arrays"),
          new Layer(
              "freeze", "internal.freeze", "memory ir backend compile runtime dispatch arrays"),
          new Layer("flow", "internal.flow", "memory ir dispatch arrays"),
          new Layer("hybrid", "internal.hybrid", "memory ir runtime dispatch arrays freeze flow"),
          new Layer("mxnet", "internal.mxnet", "ir dispatch arrays hybrid"),
          new Layer(
              "symbol",
              "internal.symbol",
              "memory ir format compile runtime dispatch arrays flow hybrid mxnet"),
          new Layer(
              "graph",
              "graph internal.graph",
              "engine memory ir dispatch arrays flow hybrid mxnet symbol"),
          new Layer(
              "entry",
              "Autograd NDArrays Operators Scope Memory Hadron",
              CORE + " mxnet symbol graph"),
          new Layer("dnnl", "dnnl", "ir backend arrays"),
          new Layer("cuda", "cuda", "engine memory ir backend jvm runtime arrays"),
          new Layer(
              "gluon",
              "gluon",
              "engine memory ir runtime dispatch arrays functions freeze hybrid symbol graph"
                  + " entry"),
          new Layer("distributed", "distributed", "gluon"),
          new Layer("profiler", "profiler", "engine memory runtime"),
          new Layer(
              "kit",
              "testing",
              "engine memory backend runtime dispatch arrays functions hybrid entry"));

  private static Layer layerOf(JavaClass type) {
    return LAYERS.stream()
        .filter(layer -> layer.has(type))
        .findFirst()
        .orElseThrow(() -> new AssertionError(type.getName() + " is in no layer"));
  }

  @Test
  void eachLayerUsesOnlyThoseListedForIt() {
    assertEquals(
        Set.copyOf(LAYERS),
        CLASSES.stream().map(ArchitectureTest::layerOf).collect(Collectors.toSet()));
    List<String> violations =
        CLASSES.stream()
            .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
            .filter(
                use ->
                    use.getTargetClass().getBaseComponentType().getName().startsWith("dev.hadron."))
            .filter(
                use ->
                    !layerOf(use.getOriginClass())
                        .mayUse(layerOf(use.getTargetClass().getBaseComponentType())))
            .map(use -> use.getOriginClass().getName() + " uses " + use.getTargetClass().getName())
            .distinct()
            .sorted()
            .toList();
    assertEquals(List.of(), violations);
  }

  /**
   * The root package is split by layer, and NDArray counts as one with the operators written with
   * it.
   */
  @Test
  void packagesHaveNoCycle() {
    SlicesRuleDefinition.slices()
        .assignedFrom(
            new SliceAssignment() {
              @Override
              public SliceIdentifier getIdentifierOf(JavaClass type) {
                if (!type.getName().startsWith("dev.hadron.")) {
                  return SliceIdentifier.ignore();
                }
                String layer = layerOf(type).name;
                return SliceIdentifier.of(
                    layer.equals("arrays") || type.getPackageName().equals("dev.hadron")
                        ? layer
                        : type.getPackageName());
              }

              @Override
              public String getDescription() {
                return "packages";
              }
            })
        .should()
        .beFreeOfCycles()
        .check(CLASSES);
  }

  /** The other times the warm-up of vector loops, in the background. */
  @Test
  void coreHasOneClockForEvents() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.hadron.gluon..", "dev.hadron.profiler..", "dev.hadron.testing..")
        .and()
        .haveNameNotMatching(".*\\.(TaskRun|Warmer)")
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(CLASSES);
  }

  @Test
  void theOnePublicClassWithAnInternalSuperclassInheritsNoPublicMember() {
    assertEquals(Set.of(Object.class.getMethods()), Set.of(Variable.class.getMethods()));
    assertEquals(0, Variable.class.getFields().length);
  }

  @Test
  void onlyTheCudaBackEndKnowsJcuda() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.hadron.cuda..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jcuda..")
        .check(CLASSES);
  }

  @Test
  void onlyTheOneDnnBackEndKnowsJavaCpp() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.hadron.dnnl..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.bytedeco..")
        .check(CLASSES);
  }

  /** The module is optional, so what needs it is reached only through a class loaded by name. */
  @Test
  void onlyTheClassesBehindTheSimdLoaderKnowTheVectorApi() {
    String behindTheLoader =
        ".*\\.simd\\.(Vector(Simd|LayerLoops|Patches|PowerLoop)|WarmingLoops)(\\$.*)?";
    noClasses()
        .that()
        .haveNameNotMatching(behindTheLoader)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jdk.incubator.vector")
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching(behindTheLoader)
        .check(CLASSES);
  }
}
