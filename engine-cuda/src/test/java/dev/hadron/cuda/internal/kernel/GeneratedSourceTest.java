package dev.hadron.cuda.internal.kernel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.cuda.internal.RealToolkit;
import dev.hadron.cuda.internal.code.KernelCompiler;
import dev.hadron.cuda.internal.code.Source;
import dev.hadron.cuda.internal.library.Nvrtc;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Program;
import dev.hadron.internal.ir.primitive.Elementwise;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GeneratedSourceTest {
  private static final byte[] ELF = {0x7F, 'E', 'L', 'F'};

  private static List<Source> sources(int capability, List<Signature> requests) {
    return requests.stream()
        .flatMap(
            request ->
                OwnKernels.find(request, RealToolkit.policy(capability)).orElseThrow().sources())
        .distinct()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {75, 90})
  @Tag("slow")
  void nvidiasCompilerTakesEveryKindOfKernel(int capability) {
    var compiler =
        new KernelCompiler(
            Nvrtc.load(RealToolkit.libraries(), List.of(12)).orElseThrow(),
            capability,
            Optional.empty());
    sources(capability, EveryKernel.requests()).parallelStream()
        .forEach(
            source ->
                assertArrayEquals(
                    ELF,
                    Arrays.copyOf(
                        assertDoesNotThrow(() -> compiler.compile(source), source::toString),
                        ELF.length)));
  }

  @Test
  void thoseKindsUseEveryFile() throws IOException {
    String all =
        sources(75, EveryKernel.requests()).stream()
            .map(Source::text)
            .collect(Collectors.joining());
    try (Stream<Path> files =
        Files.list(Path.of("src/main/resources/dev/hadron/cuda/internal/code"))) {
      for (Path file : files.toList()) {
        assertTrue(
            all.contains(Files.readString(file).replaceAll("#include.*\n", "").strip()),
            file::toString);
      }
    }
  }

  @Test
  void sizesAndValuesAreNotPartOfASource() {
    List<Signature> requests =
        Stream.of(3, 1000)
            .map(
                size -> {
                  var type = new TensorType(DType.FLOAT32, Shape.of(size, size + 1));
                  Program program =
                      Program.of(List.of(Expr.input(0, DType.FLOAT32).mul(size).exp()));
                  return Signature.contiguous(
                      new Elementwise("f", type.shape(), program), List.of(type));
                })
            .toList();
    assertEquals(1, sources(90, requests).size());
  }

  @Test
  void aFormulaWithMoreArgumentsThanALaunchTakesRunsOnTheHost() {
    var type = new TensorType(DType.FLOAT32, Shape.of(4));
    List<Expr> results =
        IntStream.range(0, 300).mapToObj(i -> Expr.input(0, DType.FLOAT32).add(i)).toList();
    Signature request =
        Signature.contiguous(
            new Elementwise("f", type.shape(), Program.of(results)), List.of(type));
    assertEquals(
        "jvm:elementwise",
        OwnKernels.find(request, RealToolkit.policy(90)).orElseThrow().implementation());
  }
}
