package dev.hadron.internal.ops.sequence;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.array.Split;
import java.util.List;
import java.util.function.UnaryOperator;

/** One step of a recurrent layer. */
public enum Cell {
  RELU(1),
  TANH(1),
  /** The gates are reset, update and new. */
  GRU(3),
  /** The gates are input, forget, cell and output. */
  LSTM(4);

  /** How many blocks of rows its weights have. */
  final int gates;

  Cell(int gates) {
    this.gates = gates;
  }

  /**
   * Returns the next state, whose first array is the output, from the gates' sums over the input
   * and the state.
   */
  List<NDArray> step(
      NDArray fromInput,
      NDArray fromState,
      List<NDArray> state,
      UnaryOperator<NDArray> limitMemory) {
    return switch (this) {
      case RELU -> List.of(fromInput.add(fromState).relu());
      case TANH -> List.of(fromInput.add(fromState).tanh());
      case GRU -> {
        List<NDArray> x = Split.evenly(fromInput, 1, gates);
        List<NDArray> h = Split.evenly(fromState, 1, gates);
        NDArray reset = x.get(0).add(h.get(0)).sigmoid();
        NDArray update = x.get(1).add(h.get(1)).sigmoid();
        NDArray candidate = x.get(2).add(reset.mul(h.get(2))).tanh();
        yield List.of(candidate.add(update.mul(state.getFirst().sub(candidate))));
      }
      case LSTM -> {
        List<NDArray> sums = Split.evenly(fromInput.add(fromState), 1, gates);
        NDArray memory =
            limitMemory.apply(
                sums.get(1)
                    .sigmoid()
                    .mul(state.get(1))
                    .add(sums.get(0).sigmoid().mul(sums.get(2).tanh())));
        yield List.of(sums.get(3).sigmoid().mul(memory.tanh()), memory);
      }
    };
  }
}
