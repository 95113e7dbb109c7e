package dev.hadron.internal.ops.sequence;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.nn.FullyConnected;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One direction of one recurrent layer, over (time, batch, features) data. For definitions.
 *
 * @param projection maps each output to a smaller one, if there is one
 * @param limitMemory is applied to an LSTM's memory at each step, if there is a limit
 */
record RecurrentLayer(
    Cell cell,
    NDArray inputWeight,
    NDArray stateWeight,
    @Nullable NDArray projection,
    NDArray inputBias,
    NDArray stateBias,
    @Nullable UnaryOperator<NDArray> limitMemory) {
  /** Fewer steps are quick to unroll, and then the gradient need not compute the gates again. */
  private static final long MIN_WHOLE_STEPS = 4;

  record Run(NDArray outputs, List<NDArray> finalState) {}

  /** Past a sequence's length, its state stands still and its outputs are zeros. */
  Run run(
      NDArray data, List<NDArray> initialState, @Nullable NDArray lengths, boolean isBackwards) {
    if (data.shape().get(0) < MIN_WHOLE_STEPS
        || lengths != null
        || projection != null
        || limitMemory != null) {
      return unroll(data, initialState, lengths, isBackwards);
    }
    UnaryOperator<NDArray> inOrder = steps -> isBackwards ? steps.flip(0) : steps;
    var inputs =
        new ArrayList<>(
            List.of(inOrder.apply(data), inputWeight, stateWeight, inputBias, stateBias));
    inputs.addAll(initialState);
    List<NDArray> results = Ops.applyAll(new Recurrence(cell), inputs);
    return new Run(inOrder.apply(results.getFirst()), results.subList(1, results.size()));
  }

  /** As {@link #run}, with operators for each step. */
  Run unroll(
      NDArray data, List<NDArray> initialState, @Nullable NDArray lengths, boolean isBackwards) {
    var dense = new FullyConnected(false);
    List<NDArray> fromInputs = Split.unstack(Ops.apply(dense, data, inputWeight, inputBias), 0);
    var outputs = new ArrayList<NDArray>();
    List<NDArray> state = initialState;
    List<Integer> times = Shapes.range(0, fromInputs.size());
    for (int time : isBackwards ? times.reversed() : times) {
      var next =
          new ArrayList<>(
              cell.step(
                  fromInputs.get(time),
                  Ops.apply(dense, state.getFirst(), stateWeight, stateBias),
                  state,
                  limitMemory == null ? UnaryOperator.identity() : limitMemory));
      if (projection != null) {
        next.set(0, Ops.apply(dense, next.getFirst(), projection));
      }
      outputs.add(next.getFirst());
      for (int i = 0; lengths != null && i < next.size(); i++) {
        next.set(i, Elements.choose(lengths.gt(time).expandDims(1), next.get(i), state.get(i)));
      }
      state = next;
    }
    NDArray all = Assembly.stack(isBackwards ? outputs.reversed() : outputs, 0);
    return new Run(
        lengths == null ? all : Elements.keep(all, Lengths.mask(all, lengths), 0), state);
  }
}
