package dev.hadron.suites.autograd;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.gluon.Block;
import dev.hadron.internal.base.CallSite;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@Scoped
class AutogradTest {
  private static NDArray tracked(float... values) {
    NDArray array = NDArray.of(values);
    array.attachGrad();
    return array;
  }

  @EverySetup
  void aPassReplacesTheGradientUnlessAddingWasAskedFor() {
    for (GradientMode mode : GradientMode.values()) {
      NDArray x = NDArray.of(new float[] {0, 1, 2, 3});
      x.attachGrad(mode);
      for (int pass = 1; pass <= 4; pass++) {
        Autograd.record(() -> x.matmul(x).mul(2)).backward();
        int times = mode == GradientMode.ADD ? pass : 1;
        assertValues(x.grad(), 0, 4 * times, 8 * times, 12 * times);
      }
    }
  }

  @EverySetup
  void aReusedWeightAccumulates() {
    for (boolean hybridized : List.of(false, true)) {
      for (int n = 1; n <= 24; n++) {
        int uses = n;
        NDArray weight = NDArray.ones(1);
        weight.attachGrad(GradientMode.ADD);
        Block<NDArray, NDArray> chain =
            Functions.block(
                hybridized,
                x -> Stream.iterate(x, y -> y.mul(weight)).skip(uses).findFirst().orElseThrow());
        for (int pass = 0; pass < 2; pass++) {
          Autograd.record(() -> chain.apply(NDArray.ones(1))).backward();
        }
        assertValues(weight.grad(), 2 * n);
      }
    }
  }

  @Test
  void watchingAnIntermediateDoesNotCutTheGraphButDetachAndPauseDo() {
    NDArray x = tracked(1, 2, 3, 4);
    NDArray y = tracked(5, 6, 7, 8);
    try (var _ = Autograd.record()) {
      NDArray u = x.mul(y);
      u.attachGrad();
      u.mul(x).backward();
      assertValues(u.grad(), 1, 2, 3, 4);
      assertValues(x.grad(), 10, 24, 42, 64);
      assertValues(y.grad(), 1, 4, 9, 16);
      NDArray constant;
      try (var _ = Autograd.pause()) {
        constant = x.add(0);
      }
      x.mul(x.detach()).mul(constant).backward();
      assertValues(x.grad(), 1, 4, 9, 16);
    }
  }

  @Test
  void headsHaveTheirOwnGradients() {
    NDArray x = tracked(1, 2);
    List<NDArray> heads = Autograd.record(() -> List.of(x.square(), x, x.gt(0)));
    Autograd.backward(
        heads,
        List.of(
            NDArray.of(new int[] {1, 10}), NDArray.of(new float[] {100, 200}), NDArray.ones(2)));
    assertValues(x.grad(), 102, 240);
  }

  @Test
  void modesNestAndBelongToTheirThread() {
    Supplier<List<Boolean>> modes = () -> List.of(Autograd.isRecording(), Autograd.isTraining());
    try (var _ = Autograd.record()) {
      try (var _ = Autograd.predictMode()) {
        assertEquals(List.of(true, false), modes.get());
      }
      try (var _ = Autograd.pause();
          var _ = Autograd.trainMode()) {
        assertEquals(List.of(false, true), modes.get());
      }
      assertEquals(List.of(true, true), modes.get());
      assertEquals(List.of(List.of(false, false)), Functions.onThreads(1, _ -> modes.get()));
    }
    assertEquals(List.of(true, false), Autograd.record(false, modes));
    assertEquals(List.of(false, false), modes.get());
  }

  @Test
  void whatWouldGiveAWrongGradientIsRefused() {
    Class<IllegalStateException> refused = IllegalStateException.class;
    NDArray x = tracked(1, 2);
    NDArray factor = NDArray.ones(2);
    try (var _ = Autograd.record()) {
      assertRefused(refused, () -> x.addInPlace(1), "add: cannot write in place");
      assertRefused(refused, () -> x.get(0).fill(1), "fill: cannot write in place");
      assertRefused(refused, () -> factor.addInPlace(x), "add: cannot write in place");
      assertRefused(refused, () -> x.set(new float[2]), "set: ");
      NDArray product = x.mul(factor);
      factor.get(1).fill(5);
      assertRefused(refused, product::backward, "gradient of mul", "written in place");
      NDArray sum = x.add(factor);
      factor.fill(7);
      sum.backward();
      assertRefused(refused, sum::backward, "earlier backward pass", "detach()");
    }
    assertValues(x.grad(), 1, 1);
    assertRefused(refused, () -> x.square().backward(), "nothing was recorded");
    assertRefused(refused, factor::grad, "attachGrad");
    assertRefused(IllegalArgumentException.class, () -> NDArray.arange(2).attachGrad(), "int64");
  }

  @Test
  void tiesAndKinksFollowMxnet() {
    NDArray x = tracked(0, 3, 3);
    Map<UnaryOperator<NDArray>, double[]> cases =
        Map.of(
            NDArray::max,
            new double[] {0, 1, 1},
            NDArray::relu,
            new double[] {0, 1, 1},
            NDArray::abs,
            new double[] {0, 1, 1},
            y -> y.maximum(3),
            new double[] {0, 1, 1},
            y -> NDArray.scalar(3).minimum(y),
            new double[] {1, 0, 0},
            y -> y.pow(0),
            new double[] {0, 0, 0});
    cases.forEach(
        (function, expected) -> {
          Autograd.record(() -> function.apply(x)).backward();
          assertValues(x.grad(), expected);
        });
  }

  @Test
  void gradientsCrossDevicesAndDtypes() {
    NDArray x = NDArray.of(new float[] {1, 2}).asType(DType.FLOAT16);
    x.attachGrad();
    Autograd.record(() -> x.to(Context.cpu(1)).asType(DType.FLOAT64).square()).backward();
    assertEquals(
        List.of(DType.FLOAT16, Context.cpu()), List.of(x.grad().dtype(), x.grad().context()));
    assertValues(x.grad(), 2, 4);
  }

  @Test
  void aLongTapeIsWalkedAndDroppedWithoutRecursion() {
    CallSite.enable(false); // the kit restores this
    NDArray x = tracked(1);
    for (boolean differentiates : List.of(true, false)) {
      try (NDArray last =
          Scope.call(
              () ->
                  Autograd.record(
                      () ->
                          Stream.iterate(x, y -> y.add(x))
                              .skip(30_000)
                              .findFirst()
                              .orElseThrow()))) {
        if (differentiates) {
          last.backward();
        }
      }
    }
    assertValues(x.grad(), 30_001);
  }

  @Test
  void modesClosedOutOfOrderDoNotLinger() {
    Autograd.Mode outer = Autograd.record();
    Autograd.Mode inner = Autograd.predictMode();
    outer.close();
    inner.close();
    assertFalse(Autograd.isRecording() || Autograd.isTraining());
  }
}
