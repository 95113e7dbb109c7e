package dev.hadron.dnnl.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.dnnl.internal.pipeline.Library;
import dev.hadron.dnnl.internal.pipeline.Recipe;
import dev.hadron.dnnl.internal.recipe.Recipes;
import dev.hadron.internal.backend.Kernel;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.backend.Team;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.Packing;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Matmul;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.BatchNormalization;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.Deconvolution;
import dev.hadron.internal.ops.nn.FullyConnected;
import dev.hadron.internal.ops.nn.FusedLayer;
import dev.hadron.internal.ops.nn.Pack;
import dev.hadron.internal.ops.nn.Pooling;
import dev.hadron.internal.ops.nn.Rectifier;
import dev.hadron.internal.ops.nn.Sliding;
import dev.hadron.internal.ops.nn.Softmax;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compares each fast path, forward and backward, with the portable definition, at random odd
 * geometries.
 */
@Scoped
class FastPathTest extends AgainstDefinition {
  private static final int CASES = 60;

  private static List<Integer> ints(RandomGenerator random, int rank, int from, int to) {
    return random.ints(rank, from, to + 1).boxed().toList();
  }

  private static Sliding sliding(RandomGenerator random, int rank, int maxDilation) {
    var window =
        new Window(
            ints(random, rank, 1, 4), ints(random, rank, 1, 3), ints(random, rank, 1, maxDilation));
    return new Sliding(window, window.size().stream().map(random::nextInt).toList());
  }

  private static NDArray data(RandomGenerator random, Sliding sliding, long channels) {
    long[] spatial =
        IntStream.range(0, sliding.window().rank())
            .mapToLong(
                axis ->
                    Math.max(1, sliding.window().extent(axis) - 2L * sliding.padding().get(axis))
                        + random.nextInt(7))
            .toArray();
    return normal(Shapes.join(Shape.of(random.nextInt(1, 4), channels), Shape.of(spatial)));
  }

  private static void assertAgrees(Op op, List<NDArray> inputs) {
    assertAgrees(
        op.toString(),
        inputs,
        x -> {
          List<NDArray> outputs = Ops.applyAll(op, x);
          return Stream.concat(
                  Stream.of(outputs.getFirst()), outputs.stream().skip(1).map(NDArray::detach))
              .toList();
        });
  }

  @Test
  void convolution(RandomGenerator random) {
    for (int i = 0; i < CASES; i++) {
      var op =
          new Convolution(
              sliding(random, random.nextInt(1, 4), 2),
              random.nextBoolean() ? 1 : random.nextInt(2, 10));
      int most = op.groups() == 1 ? 20 : 3;
      NDArray x = data(random, op.sliding(), op.groups() * random.nextLong(1, most));
      long filters = op.groups() * random.nextLong(1, most);
      NDArray weight = normal(op.weightShape(Handles.type(x), filters));
      assertAgrees(
          op,
          random.nextBoolean()
              ? List.of(x, weight)
              : List.of(x, weight, normal(Shape.of(filters))));
    }
    assertTrue(
        ranOnOneDnn()
            .containsAll(
                Set.of("Convolution", "ConvolutionDataGradient", "ConvolutionWeightGradient")),
        ranOnOneDnn().toString());
  }

  /** oneDNN's own deconvolution is a wrapper of the same three primitives. */
  @Test
  void deconvolution(RandomGenerator random) {
    for (int i = 0; i < CASES / 3; i++) {
      Sliding sliding = sliding(random, random.nextInt(1, 4), 2);
      var forward = new Convolution(sliding, 1 + i % 2);
      NDArray result = data(random, sliding, forward.groups() * random.nextLong(1, 12));
      NDArray weight =
          normal(
              forward.weightShape(Handles.type(result), forward.groups() * random.nextLong(1, 12)));
      assertAgrees(
          new Deconvolution(
              forward, sliding.window().stride().stream().map(stride -> stride - 1).toList()),
          List.of(
              normal(forward.infer(Handles.types(List.of(result, weight))).getFirst().shape()),
              weight,
              normal(Shape.of(result.shape().get(1)))));
    }
    for (String kernel :
        List.of("ConvolutionDataGradient", "Convolution", "ConvolutionWeightGradient")) {
      assertRan(kernel, ".*(jit|brg|gemm).*");
    }
  }

  /** Runs a layer on a weight packed for oneDNN, and returns whether it has a kernel for that. */
  private static boolean assertFusedAgrees(FusedLayer plain, List<NDArray> inputs) {
    Optional<Packing> packing =
        new DnnlBackend()
            .preferredCpuPacking(
                Signature.contiguous(plain, inputs.stream().map(Handles::type).toList()));
    FusedLayer layer = plain.with(packing.orElseGet(plain::portablePacking));
    var packed = new ArrayList<>(inputs);
    packed.set(1, Ops.apply(new Pack(layer.packing()), inputs.get(1)));
    NDArray expected = Setup.of("jvm").call(() -> Ops.applyAll(plain, inputs).getFirst());
    double scale = Math.max(1, expected.abs().max().toDoubleArray()[0]);
    for (String backend : List.of("jvm", "dnnl")) {
      assertArrayEquals(
          expected.toDoubleArray(),
          Setup.of(backend).call(() -> Ops.applyAll(layer, packed).getFirst()).toDoubleArray(),
          2e-5 * scale,
          layer + " on " + backend + " with " + inputs.getFirst().shape());
    }
    return packing.isPresent();
  }

  /** Adds a bias, a residual and a rectifier, each by chance. */
  private static boolean assertFusedAgrees(
      RandomGenerator random, CompositeOp linear, NDArray x, Shape weight) {
    var inputs = new ArrayList<>(List.of(x, normal(weight).mul(0.3)));
    Shape result = linear.infer(inputs.stream().map(Handles::type).toList()).getFirst().shape();
    FusedLayer layer = FusedLayer.of(linear, weight, random.nextBoolean());
    if (layer.hasBias()) {
      inputs.add(normal(Shape.of(weight.get(0))));
    }
    if (random.nextBoolean()) {
      layer = layer.withResidual();
      inputs.add(normal(result));
    }
    List<FusedLayer> choices =
        List.of(
            layer,
            layer.with(new Rectifier.Plain()),
            layer.with(new Rectifier.Capped(1.5)),
            layer.with(new Rectifier.Leaky(0.1)));
    return assertFusedAgrees(choices.get(random.nextInt(choices.size())), inputs);
  }

  @Test
  void fusedConvolution(RandomGenerator random) {
    int packed = 0;
    for (int i = 0; i < 2 * CASES; i++) {
      var op =
          new Convolution(
              sliding(random, random.nextInt(1, 4), 2), i % 2 == 0 ? 1 : random.nextInt(2, 20));
      int most = op.groups() == 1 ? 40 : i % 4 == 1 ? 2 : 5;
      NDArray x = data(random, op.sliding(), op.groups() * random.nextLong(1, most));
      Shape weight = op.weightShape(Handles.type(x), op.groups() * random.nextLong(1, most));
      packed += assertFusedAgrees(random, op, x, weight) ? 1 : 0;
      if (i % 3 == 0) {
        assertFusedAgrees(
            FusedLayer.of(new Convolution.DataGradient(op, x.shape()), weight, false),
            List.of(Ops.apply(op, x, normal(weight)), normal(weight)));
      }
    }
    assertTrue(packed > CASES, "only " + packed + " were packed for oneDNN");
    assertTrue(
        ranOnOneDnn().containsAll(Set.of("FusedConvolution", "FusedConvolutionDataGradient")),
        ranOnOneDnn().toString());
  }

  @Test
  void fusedFullyConnected(RandomGenerator random) {
    for (int i = 0; i < CASES; i++) {
      var op = new FullyConnected(random.nextBoolean());
      NDArray x =
          normal(
              Shapes.join(
                  Shape.of(random.longs(1 + i % 2, 1, 6).toArray()),
                  Shape.of(random.nextInt(1, 150))));
      assertFusedAgrees(
          random, op, x, Shape.of(random.nextInt(1, 150), op.features(Handles.type(x))));
    }
    assertTrue(ranOnOneDnn().contains("FusedFullyConnected"), ranOnOneDnn().toString());
  }

  /** oneDNN cuts such sums into blocks, and keeps the parts in a buffer. */
  @Test
  void aResidualJoinsTheLongSumsOfOneRow() {
    var convolution =
        new Convolution(new Sliding(new Window(List.of(1), List.of(1), List.of(1)), List.of(0)), 1);
    for (long terms : List.of(1100L, 2500L)) {
      for (long units : List.of(24L, 48L)) {
        assertSumAgrees(
            new FullyConnected(true),
            Shape.of(1, terms),
            Shape.of(units, terms),
            Shape.of(1, units));
        assertSumAgrees(
            convolution, Shape.of(1, terms, 1), Shape.of(units, terms, 1), Shape.of(1, units, 1));
      }
    }
  }

  private static void assertSumAgrees(CompositeOp linear, Shape data, Shape weight, Shape result) {
    assertTrue(
        assertFusedAgrees(
            FusedLayer.of(linear, weight, false).withResidual(),
            List.of(normal(data), normal(weight), normal(result))));
  }

  /** The one difference from the definition, which gives 0. {@link PostOps} has the reason. */
  @Test
  void aFusedReluMakesMinusInfinityNaNWhereItWouldOtherwiseHideNaN() {
    var op =
        new Convolution(new Sliding(new Window(List.of(1), List.of(1), List.of(1)), List.of(0)), 1);
    NDArray x = NDArray.of(new float[] {Float.NaN, Float.NEGATIVE_INFINITY, 2}, 1, 1, 3);
    NDArray weight = NDArray.ones(1, 1, 1);
    for (Rectifier rectifier : List.of(new Rectifier.Plain(), new Rectifier.Capped(6))) {
      FusedLayer plain = FusedLayer.of(op, weight.shape(), false).with(rectifier);
      Packing packing =
          new DnnlBackend()
              .preferredCpuPacking(
                  Signature.contiguous(plain, List.of(Handles.type(x), Handles.type(weight))))
              .orElseThrow();
      NDArray packed = Ops.apply(new Pack(packing), weight);
      assertArrayEquals(
          new float[] {Float.NaN, Float.NaN, 2},
          Setup.of("dnnl").call(() -> Ops.apply(plain.with(packing), x, packed).toFloatArray()));
    }
  }

  @Test
  void pooling(RandomGenerator random) {
    for (int i = 0; i < CASES; i++) {
      var op =
          new Pooling(
              List.of(Pooling.Kind.values()).get(i % 3), sliding(random, random.nextInt(1, 4), 1));
      // Whole numbers make ties, of which the first must get the gradient.
      assertAgrees(
          op,
          List.of(
              data(random, op.sliding(), random.nextInt(1, 20))
                  .asType(DType.INT32)
                  .asType(DType.FLOAT32)));
    }
    assertEquals(Set.of("Pooling", "PoolingGradient"), ranOnOneDnn());
  }

  @Test
  void batchNormalization(RandomGenerator random) {
    for (int i = 0; i < CASES; i++) {
      long channels = random.nextInt(1, 35);
      Shape shape =
          Shapes.join(
              Shape.of(random.nextInt(4, 9), channels),
              Shape.of(random.longs(i % 4, 1, 6).toArray()));
      assertAgrees(
          new BatchNormalization(1e-3),
          List.of(normal(shape).add(3), normal(Shape.of(channels)), normal(Shape.of(channels))));
    }
    assertEquals(Set.of("BatchNorm", "BatchNormGradient"), ranOnOneDnn());
  }

  @Test
  void matmul(RandomGenerator random) {
    for (int i = 0; i < CASES; i++) {
      Shape batch = Shape.of(random.longs(i % 3, 1, 4).toArray());
      long[] sizes =
          random.longs(3, 0, 6).map(choice -> choice == 0 ? 1 : random.nextInt(2, 90)).toArray();
      assertAgrees(
          new Matmul(),
          List.of(
              matrices(random, batch, sizes[0], sizes[1]),
              matrices(random, batch, sizes[1], sizes[2])));
    }
    assertEquals(Set.of("matmul"), ranOnOneDnn());
  }

  private static NDArray matrices(RandomGenerator random, Shape batch, long rows, long columns) {
    return switch (random.nextInt(4)) {
      case 0 -> normal(Shapes.join(batch, Shape.of(columns, rows))).swapAxes(-1, -2);
      case 1 ->
          normal(Shapes.join(batch, Shape.of(rows, 2 * columns))).slice(-1, -1, Long.MIN_VALUE, -2);
      default -> normal(Shapes.join(batch, Shape.of(rows, columns)));
    };
  }

  @Test
  void theCacheIsBoundedAndAnEvictedKernelStillRuns() {
    var op =
        new Pooling(
            Pooling.Kind.MAX,
            new Sliding(new Window(List.of(2), List.of(1), List.of(1)), List.of(0)));
    NDArray first = NDArray.of(new float[] {1, 3, 2}, 1, 1, 3);
    Setup.of("dnnl")
        .call(
            () -> {
              Ops.apply(op, first);
              for (int length = 4; length < 2 * DnnlKernel.MAX_PIPELINES + 50; length++) {
                Ops.apply(op, NDArray.zeros(1, 1, length)).waitToRead();
              }
              assertEquals(DnnlKernel.MAX_PIPELINES, DnnlKernel.cachedPipelines());
              assertArrayEquals(new float[] {3, 3}, Ops.apply(op, first).toFloatArray());
              return first;
            });
  }

  @Test
  void aPinnedKernelOutlivesEvictionUntilItIsReleased() {
    Library library = Library.get().orElseThrow();
    IntFunction<Recipe> softmax =
        rows ->
            Recipes.find(
                    Signature.contiguous(
                        new Softmax(1, false),
                        List.of(new TensorType(DType.FLOAT32, Shape.of(rows, 4099)))))
                .orElseThrow();
    Recipe recipe = softmax.apply(1);
    var builds = new AtomicInteger();
    Kernel kernel =
        DnnlKernel.of(
                library,
                new Recipe(
                    recipe.signature(),
                    out -> {
                      builds.incrementAndGet();
                      recipe.steps().accept(out);
                    }),
                1)
            .orElseThrow();
    Runnable unpin = kernel.pin();
    for (int rows = 2; rows < 2 * DnnlKernel.MAX_PIPELINES + 50; rows++) {
      DnnlKernel.of(library, softmax.apply(rows), 1);
    }
    kernel.pin().run();
    assertEquals(1, builds.get());
    unpin.run();
    kernel.pin().run();
    assertEquals(2, builds.get());
  }

  @Test
  void anExceptionOnAnOpenMpThreadReachesTheCaller() {
    Optional<Team> team = Library.get().flatMap(Library::openMp).map(openMp -> openMp.team(2));
    assumeTrue(
        team.isPresent() || Boolean.getBoolean("hadron.test.requireAll"),
        "oneDNN does not use libgomp here");
    var bothThere = new CyclicBarrier(2);
    assertThrows(
        ArithmeticException.class,
        () ->
            team.orElseThrow()
                .run(
                    2,
                    _ -> {
                      assertDoesNotThrow(() -> bothThere.await());
                      throw new ArithmeticException();
                    }));
  }

  /** A stride of 2^30 crashed oneDNN, and one of 10,000 kept it generating code. */
  @ParameterizedTest
  @CsvSource({
    "64, 1, true",
    "1, 255, true",
    "10000, 1, false",
    "1073741824, 1, false",
    "1, 600, false"
  })
  void extremeWindowsAreLeftToTheDefinition(int stride, int dilation, boolean isFast) {
    var sliding =
        new Sliding(
            new Window(List.of(2, 3), List.of(stride, stride), List.of(1, dilation)),
            List.of(1, dilation));
    assertAgrees(
        new Convolution(sliding, 1),
        List.of(normal(Shape.of(2, 16, 8, 8)), normal(Shape.of(16, 16, 2, 3))));
    assertEquals(isFast, ranOnOneDnn().contains("Convolution"));
  }
}
