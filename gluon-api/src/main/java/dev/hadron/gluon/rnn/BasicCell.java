package dev.hadron.gluon.rnn;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.ops.Nn;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cell whose gates are linear in the input and in the first state, with the parameters {@code
 * i2h_weight}, {@code h2h_weight}, {@code i2h_bias} and {@code h2h_bias}. The first input decides
 * the number of features.
 */
public abstract class BasicCell extends RecurrentCell {
  final int units;
  final long features;

  /** The size of the output, or 0 if it is not projected. */
  final int projection;

  private final long rows;
  private final Parameter inputWeight;
  private final Parameter stateWeight;
  private final @Nullable Parameter projectionWeight;
  private final Parameter inputBias;
  private final Parameter stateBias;

  BasicCell(String name, int gates, int units, long features, int projection) {
    this.units = Require.atLeast(name, "number of units", units, 1);
    this.features = features;
    this.projection = projection;
    rows = (long) gates * units;
    inputWeight = parameter("i2h_weight", Parameter.of(rows, features));
    stateWeight = parameter("h2h_weight", Parameter.of(rows, projection > 0 ? projection : units));
    projectionWeight =
        projection > 0 ? parameter("h2r_weight", Parameter.of(projection, units)) : null;
    inputBias = parameter("i2h_bias", Parameter.of(Initializer.constant(0), rows));
    stateBias = parameter("h2h_bias", Parameter.of(Initializer.constant(0), rows));
  }

  static int checkedFeatures(String name, int features) {
    return Require.atLeast(name, "number of features", features, 1);
  }

  @Override
  public List<Integer> stateSizes() {
    return List.of(units);
  }

  final NDArray fromInput(NDArray x) {
    return Nn.linear(x, inputWeight(x.shape().get(1)), inputBias.data());
  }

  final NDArray fromState(List<NDArray> states) {
    return Nn.linear(states.getFirst(), stateWeight.data(), stateBias.data());
  }

  final NDArray project(NDArray output) {
    return projectionWeight == null ? output : Nn.linear(output, projectionWeight.data(), null);
  }

  /** In the order that the fused operator packs them. */
  final Stream<NDArray> weights(long inputSize) {
    return Stream.concat(
        Stream.of(inputWeight(inputSize), stateWeight.data()),
        Stream.ofNullable(projectionWeight).map(Parameter::data));
  }

  final Stream<NDArray> biases() {
    return Stream.of(inputBias.data(), stateBias.data());
  }

  private NDArray inputWeight(long inputSize) {
    NDArray weight = inputWeight.data(Shape.of(rows, inputSize));
    require(
        weight.shape().get(1) == inputSize,
        "the data has %d features, but %s takes %d",
        inputSize,
        inputWeight,
        weight.shape().get(1));
    return weight;
  }
}
