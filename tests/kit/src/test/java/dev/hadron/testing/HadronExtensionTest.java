package dev.hadron.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Task;
import dev.hadron.ops.Sampling;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;

class HadronExtensionTest {
  private static final List<Object> SEEN = new ArrayList<>();

  /** Run only by the tests below: Surefire leaves nested classes alone. */
  @HadronTest
  static class Samples {
    @Test
    void leaks() {
      NDArray.ones(3);
    }

    @Test
    void leaksWhatTheCollectorThenReclaims() {
      NDArray.ones(3);
      System.gc();
      Memory.stats(Context.cpu());
    }

    @Test
    void closesWhatTheCollectorHasReclaimed() {
      try (var _ = Scope.open()) {
        NDArray.ones(3);
        System.gc();
        Memory.stats(Context.cpu());
      }
    }

    @Test
    @Scoped
    void leavesTemporariesToItsScope() {
      NDArray.ones(3).add(1);
    }

    @Test
    @Scoped
    void leaksASnapshot() {
      NDArray.ones(3).snapshot();
    }

    @Test
    void leavesRecordingOn() {
      Autograd.record();
    }

    @Test
    void missesAFailure() {
      Engine.get()
          .push(
              Task.of(
                  "doomed",
                  () -> {
                    throw new ArithmeticException("boom");
                  }));
    }

    @Test
    @Scoped
    void draws(RandomGenerator random) {
      SEEN.add(List.of(random.nextLong(), Sampling.uniform(0, 1, Shape.of()).item()));
    }

    @EverySetup
    void notesItsEngine(Setup setup) {
      SEEN.add(setup + ": " + Engine.get().isNaive());
    }
  }

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @BeforeEach
  void forget() {
    SEEN.clear();
  }

  private List<String> failures(String method, String seed) {
    var sample =
        Stream.of(Samples.class.getDeclaredMethods())
            .filter(each -> each.getName().equals(method))
            .findFirst()
            .orElseThrow();
    PrintStream original = System.err;
    System.setErr(new PrintStream(printed, true, StandardCharsets.UTF_8));
    try {
      var tests =
          EngineTestKit.engine("junit-jupiter")
              .configurationParameter("hadron.seed", seed)
              .selectors(selectMethod(Samples.class, sample))
              .execute()
              .testEvents();
      assertTrue(tests.started().count() > 0);
      return tests.failed().stream()
          .map(
              event ->
                  event
                      .getRequiredPayload(TestExecutionResult.class)
                      .getThrowable()
                      .orElseThrow()
                      .getMessage())
          .toList();
    } finally {
      System.setErr(original);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"leaks", "leaksWhatTheCollectorThenReclaims", "leaksASnapshot"})
  void aLeakFailsAndSaysWhereItWasMade(String method) {
    String message = failures(method, "0").getFirst();
    assertTrue(message.startsWith("The test leaked 1 array"), message);
    assertTrue(
        message.matches(
            "(?s).*float32 \\(3\\) made at .*Samples\\."
                + method
                + "\\(HadronExtensionTest.java:\\d+\\)"),
        message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"closesWhatTheCollectorHasReclaimed", "leavesTemporariesToItsScope"})
  void aScopedArrayIsNoLeak(String method) {
    assertEquals(List.of(), failures(method, "0"));
    assertEquals("", printed.toString(StandardCharsets.UTF_8));
  }

  @Test
  void anUnnoticedFailureFailsAndPrintsTheCommandThatRepeatsIt() {
    assertTrue(failures("missesAFailure", "7f3a").getFirst().contains("doomed failed: boom"));
    assertTrue(
        printed
            .toString(StandardCharsets.UTF_8)
            .startsWith(
                "To repeat: mvn test -Dtest='"
                    + Samples.class.getName()
                    + "#missesAFailure' -Dhadron.seed=7f3a"));
  }

  @Test
  void aSeedRepeatsBothKindsOfRandomNumber() {
    List.of("1", "1", "2").forEach(seed -> failures("draws", seed));
    assertEquals(SEEN.get(0), SEEN.get(1));
    assertTrue(Collections.disjoint((List<?>) SEEN.get(0), (List<?>) SEEN.get(2)));
  }

  @Test
  void everySetupSwitchesTheEngineAndSwitchesBack() {
    boolean wasNaive = Engine.get().isNaive();
    assertEquals(List.of(), failures("notesItsEngine", "0"));
    assertEquals(List.of("threaded engine, jvm: false", "naive engine, jvm: true"), SEEN);
    assertEquals(wasNaive, Engine.get().isNaive());
  }

  @Test
  void aModeLeftOpenFailsAndDoesNotReachTheNextTest() {
    assertEquals(
        List.of("The test left an Autograd mode open."), failures("leavesRecordingOn", "0"));
    assertFalse(Autograd.isRecording());
  }
}
