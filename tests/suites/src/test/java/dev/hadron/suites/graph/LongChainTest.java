package dev.hadron.suites.graph;

import static dev.hadron.suites.support.Checks.assertNear;
import static dev.hadron.suites.support.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.engine.event.Activity;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Predictor;
import dev.hadron.gluon.SymbolBlock;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.graph.Symbol;
import dev.hadron.internal.base.CallSite;
import dev.hadron.internal.engine.event.ApiCall;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.HadronTest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Nothing recurses along a graph, or is quadratic in it. A small stack shows the first at the
 * default length, and {@code ci/slow-tests} sets a length at which the second would take hours.
 */
@HadronTest
@Tag("slow")
class LongChainTest {
  private static final int LENGTH = Integer.getInteger("hadron.test.chain", 2_000);
  private static final long STACK_BYTES = 256 << 10;
  private static final double TOLERANCE = 1e-4;

  @TempDir Path folder;

  @BeforeEach
  void skipCallSites() {
    CallSite.enable(false); // the kit restores this
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NAMED")
  void differentiatesEagerlyAndHybridized(Chain chain) {
    onSmallStack(
        () -> {
          try (var block = block(chain)) {
            NDArray expected = valueAndGradient(block);
            block.hybridize();
            assertNear(expected, valueAndGradient(block), TOLERANCE, "hybridized");
            List<Activity> calls =
                Functions.activities(Activity.Kind.API_CALL, () -> valueAndGradient(block));
            assertEquals(
                List.of(),
                calls.stream()
                    .map(call -> ((ApiCall) call).compiled())
                    .filter(compiled -> compiled != null && compiled.isGraph())
                    .toList(),
                "a second pass compiles nothing");
          }
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"POINTWISE", "FAN"})
  void differentiatesTwice(Chain chain) {
    onSmallStack(
        () -> {
          try (var block = block(chain)) {
            NDArray expected = secondGradient(block);
            block.hybridize();
            assertNear(expected, secondGradient(block), TOLERANCE, "hybridized");
          }
        });
  }

  @Test
  void aRecordingIsReadBackAsASymbol() {
    onSmallStack(
        () -> {
          NDArray x = input();
          NDArray y = Autograd.record(() -> Chain.MIXED.apply(x, LENGTH));
          Symbol symbol = Autograd.getSymbol(y, Map.of("x", x));
          assertEquals(List.of("x"), symbol.arguments());
          assertNear(y, symbol.apply(Map.of("x", x)).getFirst(), TOLERANCE, "applied");
        });
  }

  @Test
  void aSymbolSavesLoadsInfersAndBinds() {
    onSmallStack(
        () -> {
          Path file = folder.resolve("chain.json");
          Symbol.of(Chain.NAMED.apply(Symbol.variable("x"), LENGTH)).save(file);
          Symbol loaded = Symbol.load(file);
          NDArray x = input();
          assertEquals(
              Optional.of(x.shape()),
              loaded.infer(Map.of("x", x.shape())).shape(loaded.outputs().getFirst()));
          NDArray y = Autograd.record(() -> Chain.NAMED.apply(x, LENGTH));
          y.backward();
          try (var bound = loaded.bind(Map.of("x", x.copy()), Map.of("x", GradientMode.WRITE))) {
            assertNear(y, bound.forward(true).getFirst(), TOLERANCE, "output");
            bound.backward();
            assertNear(x.grad(), bound.grad("x"), TOLERANCE, "gradient");
          }
        });
  }

  @Test
  void manyParametersExportLoadAndPredict() {
    onSmallStack(
        () -> {
          Layer[] layers =
              Stream.generate(() -> Dense.of(4).activation(Activation.sigmoid()))
                  .limit(LENGTH / 2)
                  .toArray(Layer[]::new);
          NDArray x = input();
          NDArray expected;
          try (Layer net = Sequential.of(layers)) {
            net.initialize(Initializer.xavier());
            expected = net.apply(x);
            net.export(folder.resolve("net"), x);
          }
          Path graph = folder.resolve("net-symbol.json");
          try (var block = SymbolBlock.load(graph, folder.resolve("net-0000.params"));
              var predictor = Predictor.of(block)) {
            assertEquals(2 * layers.length, block.parameters().size());
            assertNear(expected, block.apply(List.of(x)).getFirst(), TOLERANCE, "block");
            assertNear(expected, predictor.predict(x), TOLERANCE, "predictor");
          }
        });
  }

  private static Block<NDArray, NDArray> block(Chain chain) {
    return Functions.block(false, x -> chain.apply(x, LENGTH));
  }

  private static NDArray input() {
    NDArray x = NDArray.linspace(-0.1, 0.2, 16, DType.FLOAT32).reshape(4, 4).copy();
    x.attachGrad();
    return x;
  }

  private static NDArray valueAndGradient(Block<NDArray, NDArray> block) {
    return Scope.call(
        () -> {
          NDArray x = input();
          NDArray y = Autograd.record(() -> block.apply(x));
          y.backward();
          return NDArrays.stack(List.of(y, x.grad()), 0).keep();
        });
  }

  private static NDArray secondGradient(Block<NDArray, NDArray> block) {
    return Scope.call(
        () -> {
          NDArray x = input();
          Autograd.record(() -> Autograd.grad(block.apply(x), x)).backward();
          return x.grad().copy().keep();
        });
  }

  private static void onSmallStack(Runnable test) {
    Functions.onThreads(
        1,
        Thread.ofPlatform().stackSize(STACK_BYTES),
        _ -> {
          try (var _ = Scope.open()) {
            test.run();
            return true;
          }
        });
  }

  @Test
  void blocksNestUpToTheirLimit() {
    Sequential net = Sequential.of(Dense.of(2));
    for (int levels = 2; levels < 256; levels++) {
      net = Sequential.of(net, Activation.tanh());
    }
    try (var _ = Scope.open();
        Sequential deepest = net) {
      assertRefused(IllegalArgumentException.class, () -> Sequential.of(deepest), "at most 256");
      deepest.initialize(Initializer.xavier());
      NDArray eager = deepest.apply(input());
      deepest.hybridize();
      assertNear(eager, deepest.apply(input()), TOLERANCE, "hybridized");
    }
  }
}
