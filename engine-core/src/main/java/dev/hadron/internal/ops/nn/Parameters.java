package dev.hadron.internal.ops.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.array.Views;
import java.util.List;
import java.util.stream.IntStream;

/** Rules and shapes that the layer operators' parameters share. */
final class Parameters {
  private Parameters() {}

  /** Checks (data, weight) and perhaps a bias, with one element for each row of the weight. */
  static void requireWeightAndBias(Op op, List<TensorType> inputs) {
    TensorType data = inputs.get(0);
    TensorType weight = inputs.get(1);
    if (data.dtype() != weight.dtype()) {
      throw op.refuse(
          "data and weight must have one dtype, but they are "
              + data
              + " and "
              + weight
              + ". Convert the data with asType.");
    }
    TensorType bias = weight.with(Shape.of(weight.shape().get(0)));
    if (inputs.size() > 2 && !inputs.get(2).equals(bias)) {
      throw op.refuse(
          "the bias of weight "
              + weight.shape()
              + " must be "
              + bias
              + ", but it is "
              + inputs.get(2));
    }
  }

  /** Shapes a vector so that it broadcasts along axis 1 of the data. */
  static NDArray perChannel(NDArray vector, Shape data) {
    return Views.onAxis(vector, 1, data.rank());
  }

  static int[] allButChannels(Shape data) {
    return IntStream.range(0, data.rank()).filter(axis -> axis != 1).toArray();
  }
}
