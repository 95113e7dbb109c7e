package dev.hadron.suites.memory;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.OutOfDeviceMemoryException;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.HadronTest;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

@HadronTest
class LifetimeTest {
  private static final int MEGABYTE = 1 << 20;

  private long budget;

  @BeforeEach
  void noteBudget() {
    budget = Memory.stats(Context.cpu()).budgetBytes();
  }

  @AfterEach
  void restoreBudget() {
    Memory.setBudget(Context.cpu(), budget);
  }

  @EverySetup
  @Tag("slow")
  void valuesThatNobodyCanReachDoNotPileUpInALongScope() {
    Memory.setBudget(Context.cpu(), Functions.liveBytes() + 32 * MEGABYTE);
    try (var _ = Scope.open()) {
      NDArray x = NDArray.zeros(MEGABYTE / Float.BYTES);
      for (int i = 0; i < 300; i++) {
        x = x.add(1);
      }
      assertValues(x.min(), 300);
    }
  }

  @Test
  void closingFreesAtOnceAndPooledBytesCanBeHandedBack() {
    long before = Functions.liveBytes();
    Memory.trim(Context.cpu());
    NDArray large = NDArray.ones(8 * MEGABYTE);
    NDArray view = large.get(0);
    large.close();
    assertEquals(before + 32 * MEGABYTE, Functions.liveBytes());
    view.close();
    assertEquals(before, Functions.liveBytes());
    assertTrue(Memory.stats(Context.cpu()).pooledBytes() >= 32 * MEGABYTE);
    Memory.trim(Context.cpu());
    assertEquals(0, Memory.stats(Context.cpu()).pooledBytes());
  }

  @Test
  @Scoped
  void aRequestBeyondTheBudgetIsCatchable() {
    Memory.setBudget(Context.cpu(), 100 * MEGABYTE);
    assertRefused(
        OutOfDeviceMemoryException.class,
        () -> NDArray.zeros(50 * MEGABYTE),
        "cannot allocate 209715200 bytes",
        "in use",
        "budget of 104857600");
    assertRefused(
        OutOfDeviceMemoryException.class,
        () -> Sampling.uniform(0, 1, Shape.of(34_000_000, 128)),
        "17408000000");
    assertValues(NDArray.ones(4).sum(), 4);
  }

  @Test
  void aStaleArrayThrowsAndSaysWhereItWasMadeAndClosed() {
    NDArray stale;
    try (var _ = Scope.open()) {
      stale = NDArray.ones(4);
    }
    try (var _ = Scope.open()) {
      NDArray other = NDArray.zeros(4);
      List<Executable> uses =
          List.of(
              stale::toFloatArray,
              stale::copy,
              stale::keep,
              stale::snapshot,
              stale::attachGrad,
              stale::grad,
              stale::waitToRead,
              () -> other.add(stale),
              () -> stale.fill(1),
              () -> stale.get(0));
      uses.forEach(
          use ->
              assertRefused(
                  IllegalStateException.class,
                  use,
                  "float32 (4) has been closed",
                  "made at dev.hadron.suites.memory.LifetimeTest",
                  "closed at dev.hadron.suites.memory.LifetimeTest"));
      assertEquals("NDArray float32 (4) on cpu(0), closed", stale.toString());
      stale.close();
      assertValues(other, 0, 0, 0, 0);
    }
  }

  @Test
  void keepMovesOneScopeOutAndASnapshotIsInNone() {
    NDArray kept;
    NDArray snapshot;
    try (var _ = Scope.open()) {
      NDArray outer = NDArray.ones(1);
      try (var _ = Scope.open()) {
        kept = NDArray.ones(2).keep();
        snapshot = NDArray.ones(1000).slice(0, 0, 2).snapshot();
        assertSame(outer, Scope.call(() -> List.of(outer, NDArray.ones(1))).getFirst());
      }
      assertValues(kept.add(outer), 2, 2);
    }
    assertThrows(IllegalStateException.class, kept::waitToRead);
    assertValues(snapshot, 1, 1);
    long withSnapshot = Functions.liveBytes();
    snapshot.close();
    assertEquals(2 * Float.BYTES, withSnapshot - Functions.liveBytes());
  }

  @Test
  void aGradientBelongsToItsArrayAndTheTapeToItsResult() {
    long before = Functions.liveBytes();
    try (NDArray x = NDArray.ones(10)) {
      x.attachGrad();
      try (var _ = Scope.open()) {
        Autograd.record(() -> x.exp().square());
        Autograd.record(() -> x.mul(3).sum()).backward();
        x.grad().close();
        x.grad();
      }
      assertEquals(3, x.grad().toFloatArray()[9]);
      assertEquals(before + 80, Functions.liveBytes());
    }
    assertEquals(before, Functions.liveBytes());
  }

  @Test
  void aKeptLossHoldsOnlyItself() {
    try (NDArray w = NDArray.ones(1000)) {
      w.attachGrad();
      long before = Functions.liveBytes();
      try (NDArray loss = Scope.call(() -> Autograd.record(() -> w.exp().tanh().sum()))) {
        loss.backward();
        assertEquals(before + Float.BYTES, Functions.liveBytes());
      }
    }
  }

  @EverySetup
  void closingWhileOtherThreadsUseAnArrayGivesItsValuesOrAnException() {
    for (int round = 1; round <= 60; round++) {
      double value = round;
      NDArray shared = NDArray.full(Shape.of(20_000), value, DType.FLOAT32);
      Functions.onThreads(
          3,
          thread ->
              Scope.call(
                  () -> {
                    if (thread == 0) {
                      shared.close();
                      return NDArray.zeros(20_000)
                          .max()
                          .item(); // takes the block over, if it is free
                    }
                    try {
                      assertValues(
                          thread == 1 ? shared.min() : NDArray.of(shared.toFloatArray()).min(),
                          value);
                    } catch (IllegalStateException e) {
                      assertTrue(e.getMessage().contains("has been closed"), e.getMessage());
                    }
                    return value;
                  }));
    }
  }

  @Test
  void aScopedCallKeepsTheArraysInAMap() {
    try (NDArray kept =
        Scope.call(() -> Map.of("x", List.of(NDArray.ones(1).add(1)))).get("x").getFirst()) {
      assertValues(kept, 2);
    }
  }
}
