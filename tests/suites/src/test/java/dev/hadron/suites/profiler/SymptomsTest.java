package dev.hadron.suites.profiler;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Task;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.profiler.internal.record.Recording;
import dev.hadron.profiler.internal.record.Selection;
import dev.hadron.profiler.internal.record.Statistics;
import dev.hadron.profiler.internal.record.Tally;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What the engine tells the findings. Whether one is dear enough to show depends on time, so that
 * is the module's own test.
 */
@Scoped
class SymptomsTest {
  private static Map<Statistics.Symptom, Tally> of(Statistics.Trouble trouble, Runnable work) {
    var recording = new Recording(new Selection(Set.of(Selection.Subject.values()), 1));
    Engine.get().waitAll();
    Engine.get().addListener(recording);
    try {
      work.run();
      Engine.get().waitAll();
    } finally {
      Engine.get().removeListener(recording);
    }
    var symptoms = new HashMap<>(recording.statistics(false).symptoms());
    symptoms.keySet().removeIf(symptom -> symptom.trouble() != trouble);
    return symptoms;
  }

  /**
   * Runs work that is handed a future, which completes only once the work has entered this call.
   */
  private static void releasingAt(String call, Consumer<CompletableFuture<Boolean>> work) {
    var release = new CompletableFuture<Boolean>();
    EngineListener listener =
        activity -> {
          if (activity.name().equals(call)) {
            release.complete(true);
          }
          return null;
        };
    Engine.get().addListener(listener);
    try {
      work.accept(release);
    } finally {
      Engine.get().removeListener(listener);
    }
  }

  private static void assertOnceHere(Map<Statistics.Symptom, Tally> symptoms) {
    assertEquals(List.of(1L), symptoms.values().stream().map(Tally::count).toList());
    assertTrue(symptoms.keySet().iterator().next().subject().contains("SymptomsTest.java:"));
  }

  @Test
  void onlyAReadThatBlocksIsOneAndItHasItsLine() {
    NDArray x = NDArray.of(new float[1]);
    assertOnceHere(
        of(
            Statistics.Trouble.BLOCKING_READ,
            () -> {
              x.item();
              releasingAt(
                  "waitToRead",
                  release -> {
                    Engine.get().push(Task.of("slow", release::join).writes(x.variable()));
                    x.item();
                  });
            }));
  }

  @Test
  void aLoopThatWaitsForItsBatchIsOne() {
    Dataset data = Dataset.of(NDArray.ones(2, 1), NDArray.zeros(2));
    assertOnceHere(
        of(
            Statistics.Trouble.WAIT_FOR_DATA,
            () ->
                releasingAt(
                    "waitForData",
                    release -> {
                      try (var loader =
                          DataLoader.of(
                              data.map(batch -> release.thenApply(_ -> batch).join()), 2)) {
                        for (Batch batch : loader) {
                          assertEquals(2, batch.size());
                        }
                      }
                    })));
  }

  @Test
  void eachNewShapeOfABlockIsACompilation() {
    try (Block<NDArray, NDArray> block = Functions.block(true, NDArray::exp)) {
      assertEquals(
          Set.of("float32 (1)", "float32 (2)"),
          of(
                  Statistics.Trouble.GRAPH_COMPILATION,
                  () ->
                      IntStream.of(1, 2, 1)
                          .forEach(size -> block.apply(NDArray.of(new float[size]))))
              .keySet()
              .stream()
              .filter(symptom -> symptom.subject().equals("Block"))
              .map(Statistics.Symptom::detail)
              .collect(Collectors.toSet()));
    }
  }

  private static Set<String> declines(String backend, Runnable work) {
    return Setup.of(backend)
        .call(() -> of(Statistics.Trouble.PORTABLE_KERNEL, work))
        .keySet()
        .stream()
        .map(symptom -> symptom.subject() + ": " + symptom.detail())
        .collect(Collectors.toSet());
  }

  @Test
  @Tag("dnnl")
  void oneDnnSaysWhyItDeclined() {
    NDArray x = NDArray.ones(400, 400);
    NDArray wide = x.asType(DType.FLOAT64);
    assertEquals(
        Set.of(
            "matmul: oneDNN declined: it takes float32, and not float64",
            "softmax: oneDNN declined: it works only along the last axis"),
        declines(
            "dnnl",
            () ->
                List.of(x.matmul(x), wide.matmul(wide), x.softmax(0), x.softmax(1), x.exp())
                    .forEach(NDArray::close)));
  }

  @Test
  void soDoesTheLackOfABackEnd() {
    NDArray x = NDArray.ones(200, 200);
    assertEquals(
        Set.of("matmul: no native back end, such as engine-dnnl, is in use"),
        declines("jvm", () -> x.matmul(x).exp()));
  }

  @EverySetup
  void productsCountTheirArithmeticOnEveryBackEnd() {
    var recording = new Recording(new Selection(Set.of(Selection.Subject.values()), 1));
    try (var lesson = new Lesson(true)) {
      Engine.get().addListener(recording);
      lesson.step();
      Engine.get().waitAll();
    } finally {
      Engine.get().removeListener(recording);
    }
    Map<String, Tally> operators =
        recording.statistics(false).operatorsBy(Statistics.Placed::operator);
    assertEquals(2.0 * 16 * 100 * 8 * 27, operators.get("Convolution").flops());
    assertEquals(2.0 * 16 * 100 * 8 * 27, operators.get("_backward_Convolution").flops());
    assertEquals(2.0 * 16 * (200 * 16 + 16 * 4), operators.get("FullyConnected").flops());
  }
}
