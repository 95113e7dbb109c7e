package dev.hadron.suites.differential;

import static dev.hadron.suites.support.Checks.assertNear;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.engine.Engine;
import dev.hadron.gluon.Block;
import dev.hadron.internal.backend.Backends;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.Setup;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Runs a program eagerly and hybridized, on each engine and back end, and compares the runs. */
final class Comparison {
  /** What is asked of a program beside its outputs. */
  enum Order {
    /** The inputs as the program leaves them. */
    VALUES,
    GRADIENTS,
    /** The gradients of a weighted sum of the gradients. */
    SECOND_GRADIENTS
  }

  private static final Setup PLAINEST = Setup.of(Backends.PORTABLE).naive();

  private Comparison() {}

  /** The tolerance is relative to the largest element of each result. */
  static void assertSameEverywhere(Program program, Order order, double tolerance) {
    try (var _ = Scope.open();
        Block<List<NDArray>, List<NDArray>> hybridized = Functions.block(true, program::run)) {
      List<NDArray> expected = outcome(PLAINEST, program, order, program::run, "eagerly");
      for (Setup setup : Setup.all()) {
        for (boolean isHybridized : List.of(false, true)) {
          if (isHybridized || !setup.equals(PLAINEST)) {
            String how = isHybridized ? "hybridized" : "eagerly";
            List<NDArray> actual =
                outcome(
                    setup, program, order, isHybridized ? hybridized::apply : program::run, how);
            assertAlike(expected, actual, tolerance, describe(setup, program, order, how));
          }
        }
      }
    }
  }

  private static void assertAlike(
      List<NDArray> expected, List<NDArray> actual, double tolerance, String run) {
    assertEquals(expected.size(), actual.size(), run);
    for (int i = 0; i < expected.size(); i++) {
      String what = "result " + i + " of " + run;
      assertEquals(expected.get(i).dtype(), actual.get(i).dtype(), what);
      assertNear(expected.get(i), actual.get(i), tolerance, what);
    }
  }

  private static List<NDArray> outcome(
      Setup setup, Program program, Order order, UnaryOperator<List<NDArray>> run, String how) {
    return assertDoesNotThrow(
        () ->
            setup.call(
                () -> {
                  List<NDArray> results = results(program, order, run);
                  Engine.get().waitAll();
                  return results;
                }),
        () -> describe(setup, program, order, how));
  }

  private static String describe(Setup setup, Program program, Order order, String how) {
    return order + " " + how + " on the " + setup + ", for " + program;
  }

  private static List<NDArray> results(
      Program program, Order order, UnaryOperator<List<NDArray>> run) {
    List<NDArray> inputs = program.newInputs();
    if (order == Order.VALUES) {
      return Stream.concat(run.apply(inputs).stream(), inputs.stream()).toList();
    }
    inputs.forEach(NDArray::attachGrad);
    var random = new SplittableRandom(program.seed());
    var results = new ArrayList<NDArray>();
    // The inputs are heads too, so that there is a tape even if no output depends on them.
    var heads = new ArrayList<>(inputs);
    try (var _ = Autograd.record()) {
      results.addAll(run.apply(inputs));
      heads.addAll(results);
      if (order == Order.SECOND_GRADIENTS) {
        List<NDArray> gradients = Autograd.grad(heads, weightsFor(heads, random), inputs);
        results.addAll(gradients);
        heads.addAll(gradients);
      }
    }
    Autograd.backward(heads, weightsFor(heads, random));
    inputs.forEach(input -> results.add(input.grad()));
    return results;
  }

  private static List<NDArray> weightsFor(List<NDArray> heads, RandomGenerator random) {
    try (var _ = Autograd.pause()) {
      return heads.stream()
          .map(head -> RandomArrays.wholeNumbers(random, head.shape(), head.dtype()))
          .toList();
    }
  }
}
