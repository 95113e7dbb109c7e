package dev.hadron.suites.reliability;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.OutOfDeviceMemoryException;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Task;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Predictor;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.internal.base.CallSite;
import dev.hadron.internal.engine.Scheduler;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.ops.SlidingWindow;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.OwnJvm;
import dev.hadron.testing.HadronTest;
import dev.hadron.testing.Scoped;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Faults of memory that show only at scale. {@code ci/stress} runs them at full size. */
@HadronTest
@Tag("project")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
@Tag("slow")
class LargePitfallsTest {
  private static final boolean FULL_SIZE = Boolean.getBoolean("hadron.test.fullSize");
  private static final int MEGABYTE = 1 << 20;

  private long budget;

  private static int sized(int small, int full) {
    return FULL_SIZE ? full : small;
  }

  private static void allow(long bytes) {
    Memory.setBudget(Context.cpu(), Functions.liveBytes() + bytes);
  }

  @BeforeEach
  void noteBudget() {
    CallSite.enable(false); // the kit restores this
    budget = Memory.stats(Context.cpu()).budgetBytes();
  }

  @AfterEach
  void restoreBudget() {
    Memory.setBudget(Context.cpu(), budget);
  }

  @Test
  void reassignmentInALongScopePilesNothingUp() {
    int rounds = sized(200, 100_000);
    allow(256 * MEGABYTE);
    try (var _ = Scope.open()) {
      NDArray x = NDArray.zeros(MEGABYTE);
      for (int i = 0; i < rounds; i++) {
        x = x.add(1);
      }
      assertValues(x.min(), rounds);
    }
  }

  @Test
  void trainersComeAndGoBesideOneModel() {
    try (var net = Dense.of(8);
        NDArray x = NDArray.ones(4, 8)) {
      net.initialize(Initializer.xavier());
      var live = new HashSet<Long>();
      for (int round = sized(20, 1000); round > 0; round--) {
        try (var _ = Scope.open();
            var trainer = new Trainer(net.parameters(), Adam.of(0.01))) {
          trainer.minimize(Autograd.record(() -> net.apply(x).square().mean()));
        }
        live.add(Functions.liveBytes());
      }
      assertEquals(1, live.size(), live.toString());
    }
  }

  @Test
  void closingALargeArrayFreesItWithoutACollection() {
    long bytes = (long) sized(32, 2048) * MEGABYTE;
    long before = Functions.liveBytes();
    NDArray large = NDArray.ones(bytes / Float.BYTES);
    large.waitToRead();
    large.close();

    assertEquals(before, Functions.liveBytes());
    assertTrue(Memory.stats(Context.cpu()).pooledBytes() >= bytes);
    Memory.trim(Context.cpu());
    assertEquals(0, Memory.stats(Context.cpu()).pooledBytes());
    assertEquals(bytes / Float.BYTES, large.shape().size()); // so it was still reachable
  }

  /** Fills most of its heap, and then asks for arrays. */
  public static final class FullHeap {
    private FullHeap() {}

    public static void main(String[] args) {
      var ballast = new ArrayList<byte[]>();
      while (ballast.size() * 65_536L < 0.8 * (double) Runtime.getRuntime().maxMemory()) {
        ballast.add(new byte[65_536]);
      }
      assertValues(NDArray.ones(4).sum(), 4);
      assertRefused(
          OutOfDeviceMemoryException.class,
          () -> NDArray.zeros(50 * MEGABYTE),
          "209715200 bytes",
          "in use",
          "budget of 104857600");
      System.out.println("sum " + NDArray.ones(4).sum().item() + " beside " + ballast.size());
    }
  }

  @Test
  void theBudgetDoesNotCountTheHeap(@TempDir Path folder) throws Exception {
    String heap = "-Xmx" + sized(160, 2048) + "m";
    assertTrue(
        OwnJvm.run(
                OwnJvm.of(
                    folder,
                    FullHeap.class,
                    "",
                    heap,
                    "-Dhadron.memory=100m",
                    "-Dhadron.backends=jvm"))
            .contains("sum 4.0"));
  }

  @Test
  void modelSwapsFitInTheMemoryOfThreeModels(@TempDir Path folder) {
    int width = sized(256, 2048);
    try (var _ = Scope.open()) {
      NDArray x = NDArray.ones(1, width);
      NDArray expected;
      try (var net = Dense.of(width)) {
        net.initialize(Initializer.xavier());
        expected = net.apply(x);
        net.export(folder.resolve("net"), x);
      }
      Supplier<Predictor> load =
          () ->
              Predictor.load(folder.resolve("net-symbol.json"), folder.resolve("net-0000.params"));
      long before = Functions.liveBytes();
      Predictor serving = load.get();
      serving.predict(x).close();
      // The budget covers pooled memory too, so it bounds all that is taken from the system.
      allow(2 * (Functions.liveBytes() - before));
      for (int swap = sized(10, 200); swap > 0; swap--) {
        Predictor successor = load.get();
        try (var _ = Scope.open()) {
          assertClose(expected, successor.predict(x));
        }
        serving.close();
        serving = successor;
      }
      serving.close();
      assertEquals(before, Functions.liveBytes());
    }
  }

  @Test
  void valuesThatOutliveAStepStayReadableAndLevelOff() {
    int observations = sized(30, 1000);
    var replay = new ArrayDeque<NDArray>();
    var losses = new ArrayDeque<NDArray>();
    var live = new HashSet<Long>();
    try (var _ = Scope.open();
        var cell = Dense.of(4);
        var trainer = new Trainer(cell.parameters(), Adam.of(0.01))) {
      cell.initialize(Initializer.xavier());
      NDArray state = NDArray.zeros(1, 4);
      int steps = sized(100, 10_000);
      for (int step = 0; step < steps; step++) {
        try (var _ = Scope.open();
            NDArray earlier = state) {
          NDArray seen = NDArray.full(Shape.of(8, 4), step, DType.FLOAT32).slice(0, 0, 1);
          NDArray next = Autograd.record(() -> cell.apply(seen.sin().add(earlier)).tanh());
          NDArray loss = Autograd.record(() -> next.square().mean());
          trainer.minimize(loss);
          state = next.detach().keep();
          remember(replay, seen.snapshot(), observations);
          remember(losses, loss.keep(), sized(10, 100));
        }
        if (step >= observations) {
          live.add(Functions.liveBytes());
        }
      }

      assertEquals(1, live.size(), live.toString());
      assertTrue(state.abs().max().item() <= 1);
      assertTrue(losses.stream().allMatch(loss -> loss.item() >= 0));
      assertEquals(
          IntStream.range(steps - observations, steps).asDoubleStream().boxed().toList(),
          replay.stream().map(seen -> seen.max().item()).toList());
    } finally {
      replay.forEach(NDArray::close);
    }
  }

  private static void remember(Deque<NDArray> latest, NDArray array, int count) {
    latest.addLast(array);
    if (latest.size() > count) {
      latest.removeFirst().close();
    }
  }

  @Test
  void aCallerWhoNeverReadsIsSlowedToTheEnginesPace() {
    int deepest = 0;
    long mostBytes = 0;
    long before = Functions.liveBytes();
    // The engine stands still until the caller is first blocked, or has finished.
    NDArray gate = NDArray.ones(128, 128);
    Thread caller = Thread.currentThread();
    var isPushing = new AtomicBoolean(true);
    Engine.get()
        .push(
            Task.of(
                    "gate",
                    () -> {
                      while (isPushing.get()
                          && (Scheduler.get().queueDepth() < 512
                              || caller.getState() != Thread.State.WAITING)) {
                        Thread.onSpinWait();
                      }
                    })
                .writes(gate.variable()));
    for (int product = sized(2500, 100_000); product > 0; product--) {
      try (NDArray x = NDArray.ones(128, 128)) {
        x.matmul(gate).close();
      }
      deepest = Math.max(deepest, Scheduler.get().queueDepth());
      mostBytes = Math.max(mostBytes, Memory.stats(Context.cpu()).liveBytes() - before);
    }

    isPushing.set(false);
    gate.close();

    assertTrue(deepest >= 512 && deepest <= 1024, deepest + " tasks");
    assertTrue(mostBytes <= 130 * MEGABYTE, mostBytes + " bytes");
  }

  /** Convolves images of ever new sizes. Unbounded caches would outgrow its heap, or its budget. */
  public static final class NewShapes {
    private NewShapes() {}

    public static void main(String[] args) {
      NDArray weight = NDArray.ones(8, 8, 2, 2);
      for (int i = 0; i < Integer.parseInt(args[0]); i++) {
        try (var _ = Scope.open()) {
          NDArray image = NDArray.ones(1, 8, 20 + i / 70, 20 + i % 70);
          assertValues(Nn.convolution(image, weight, null, SlidingWindow.of(2, 2)).min(), 32);
        }
      }
      System.out.println("live " + Functions.liveBytes());
    }
  }

  @Test
  void everNewShapesFitInASmallHeapAndBudget(@TempDir Path folder) throws Exception {
    String shapes = Integer.toString(sized(100, 5000));
    assertTrue(
        OwnJvm.run(OwnJvm.of(folder, NewShapes.class, shapes, "-Xmx128m", "-Dhadron.memory=16m"))
            .contains("live 1024\n"));
  }

  @Test
  @Scoped
  void anArrayPast32BitsIsFilledToItsEndOrRefusedAtOnce() {
    var shape = Shape.of(34_000_000, 128);
    allow(1024L * MEGABYTE);
    assertRefused(
        OutOfDeviceMemoryException.class, () -> Sampling.uniform(1, 2, shape), "17408000000 bytes");
    restoreBudget();

    // A draw takes 4 bytes of random bits for each element beside its result, so 26 GB in float16.
    Shape drawnShape = Shape.of(sized(34, 34_000_000), 128);
    if (budget < 6 * drawnShape.size()) {
      assertRefused(
          OutOfDeviceMemoryException.class,
          () -> Sampling.uniform(1, 2, drawnShape, DType.FLOAT16),
          "cannot allocate");
      return;
    }
    NDArray drawn = Sampling.uniform(1, 2, drawnShape, DType.FLOAT16);
    assertTrue(drawn.min().item() >= 1);
    assertEquals(
        1.5, drawn.slice(0, -30, drawn.shape().get(0)).asType(DType.FLOAT32).mean().item(), 0.05);
    assertNotEquals(
        drawn.get(0).toString(), drawn.get((1L << 25) % drawn.shape().get(0)).toString());
  }

  @Test
  @Scoped
  void bytesPast32BitsAreWrittenAndReadInTheirPlaces() {
    int rows = sized(34, 34_000_000);
    NDArray column =
        NDArray.arange(0, rows, 1, DType.INT32).mod(101).asType(DType.UINT8).reshape(rows, 1);
    NDArray table = column.add(NDArray.arange(128).add(1).asType(DType.UINT8));

    assertEquals(1, table.min().item());
    for (int row : new int[] {0, (1 << 24) % rows, (1 << 25) % rows, rows - 1}) {
      assertEquals(row % 101 + 128, table.get(row).get(-1).item());
    }
  }
}
