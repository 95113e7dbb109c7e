package dev.hadron.dnnl.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.Shape;
import dev.hadron.engine.Engine;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The RNN operator. The reference is given full lengths, so that it is unrolled and differentiated
 * step by step, and shares no gradient rule with the fast path.
 */
@Scoped
class RecurrentPathsTest extends AgainstDefinition {
  @ParameterizedTest
  @ValueSource(strings = {"rnn_relu", "rnn_tanh", "gru", "lstm"})
  @Retention(RetentionPolicy.RUNTIME)
  private @interface EveryMode {}

  private record Network(String mode, int size, int layers, int directions) {
    List<NDArray> inputs(long steps, long batch, long features) {
      long rows = (long) size * directions * Map.of("gru", 3, "lstm", 4).getOrDefault(mode, 1);
      long count = rows * (features + (layers - 1L) * directions * size + layers * (size + 2L));
      Shape state = Shape.of((long) layers * directions, batch, size);
      var inputs =
          new ArrayList<>(
              List.of(
                  normal(Shape.of(steps, batch, features)),
                  normal(Shape.of(count)).div(Math.sqrt(3.0 * size + features)),
                  normal(state)));
      if (mode.equals("lstm")) {
        inputs.add(normal(state));
      }
      return inputs;
    }

    List<NDArray> run(List<NDArray> inputs) {
      return invoke(inputs, false);
    }

    List<NDArray> unroll(List<NDArray> inputs) {
      Shape data = inputs.getFirst().shape();
      return invoke(
          Stream.concat(inputs.stream(), Stream.of(NDArray.ones(data.get(1)).mul(data.get(0))))
              .toList(),
          true);
    }

    private List<NDArray> invoke(List<NDArray> inputs, boolean hasLengths) {
      return Operators.invoke(
          "RNN",
          Map.of(
              "mode",
              mode,
              "state_size",
              "" + size,
              "num_layers",
              "" + layers,
              "bidirectional",
              "" + (directions == 2),
              "state_outputs",
              "true",
              "use_sequence_length",
              "" + hasLengths),
          inputs);
    }

    void check(List<NDArray> inputs) {
      assertAgrees(toString(), inputs, this::unroll, this::run);
    }
  }

  private void assertFastPathsRan(String mode) {
    if (mode.equals("lstm")) {
      assertRan("LstmSteps", "lstm");
      assertRan("LstmStepsGradient", "lstm");
    } else {
      assertRan("Recurrence", mode.equals("rnn_relu") ? "brg.*" : "brgemm:.*");
      assertRan("BackThroughTime", "brg.*");
    }
  }

  @EveryMode
  void awkwardSizes(String mode, RandomGenerator random) {
    int[] sizes = {1, 7, 17, random.nextInt(2, 70)};
    for (int i = 0; i < sizes.length; i++) {
      var network = new Network(mode, sizes[i], i == 1 ? 2 : 1, 1 + i % 2);
      List<NDArray> inputs =
          network.inputs(
              random.nextInt(4, 7), i == 2 ? 1 : random.nextInt(1, 12), random.nextInt(1, 40));
      network.check(i == 3 ? inputs.stream().map(AgainstDefinition::strided).toList() : inputs);
    }
    assertFastPathsRan(mode);
  }

  @EveryMode
  void nanAndInfinitiesReachTheSamePlaces(String mode) {
    var network = new Network(mode, 11, 1, 1);
    for (float special :
        new float[] {Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY}) {
      List<NDArray> inputs = network.inputs(4, 3, 5);
      for (int position = 0; position < inputs.size(); position++) {
        float[] values = inputs.get(position).toFloatArray();
        values[values.length / 2] = special;
        var spoiled = new ArrayList<>(inputs);
        spoiled.set(position, NDArray.of(values, inputs.get(position).shape().toArray()));
        network.check(spoiled);
      }
    }
    assertFastPathsRan(mode);
  }

  @Test
  void anLstmThatIsNotRecordedIsOnePrimitive() {
    var network = new Network("lstm", 9, 1, 1);
    List<NDArray> inputs = network.inputs(6, 3, 5);
    float[] expected = Setup.of("jvm").call(() -> network.unroll(inputs).getFirst().toFloatArray());
    assertArrayEquals(
        expected,
        Setup.of("dnnl").call(() -> network.run(inputs).getFirst().toFloatArray()),
        1e-5f);
    assertRan("Recurrence", "brgemm:.*");
  }

  @EveryMode
  void secondDerivatives(String mode) {
    var network = new Network(mode, 3, 1, 1);
    assertAgrees(
        mode, network.inputs(4, 2, 5), gradientOf(network::unroll), gradientOf(network::run));
    assertRan(mode.equals("lstm") ? "LstmSteps" : "Recurrence", "(lstm|brg.*)");
  }

  @EveryMode
  void oneStepAndEmptyArraysAreLeftToTheDefinition(String mode) {
    var network = new Network(mode, 3, 1, 1);
    network.check(network.inputs(1, 2, 5));
    network.check(network.inputs(4, 0, 5));
    assertEquals(Set.of(), ranOnOneDnn());
  }

  @EveryMode
  void thePlansDoNotGrowWithTheSequence(String mode) {
    var network = new Network(mode, 16, 2, 2);
    assertEquals(kernelsOfAPass(network, 8), kernelsOfAPass(network, 500));
    assertFastPathsRan(mode);
  }

  private static int kernelsOfAPass(Network network, long steps) {
    List<NDArray> inputs = network.inputs(steps, 2, 8);
    inputs.forEach(NDArray::attachGrad);
    var count = new AtomicInteger();
    EngineListener counter =
        activity -> {
          count.addAndGet(activity.details().containsKey("kernel") ? 1 : 0);
          return null;
        };
    return Setup.of("dnnl")
        .call(
            () -> {
              Engine.get().addListener(counter);
              try {
                Autograd.backward(Autograd.record(() -> network.run(inputs)), List.of());
                inputs.forEach(input -> input.grad().waitToRead());
                return count.get();
              } finally {
                Engine.get().removeListener(counter);
              }
            });
  }
}
