package dev.hadron.internal.mxnet.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;
import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.sequence.Cell;
import dev.hadron.internal.ops.sequence.Lengths;
import dev.hadron.internal.ops.sequence.RecurrentStack;
import java.util.List;
import java.util.Map;

/** The fused recurrent layer, and operators on sequences of different lengths. */
public final class SequenceOperators {
  private static final Map<String, Cell> CELLS =
      Map.of("rnn_relu", Cell.RELU, "rnn_tanh", Cell.TANH, "gru", Cell.GRU, "lstm", Cell.LSTM);

  private SequenceOperators() {}

  public static void declare(Family family) {
    family
        .define("RNN", "data", "parameters", "state", "state_cell?", "sequence_length?")
        .integer("state_size")
        .integer("num_layers")
        .choice("mode", "rnn_relu", "rnn_tanh", "gru", "lstm")
        .required()
        .flags("bidirectional", "state_outputs", "use_sequence_length")
        .float32("p", 0)
        .integer("projection_size")
        .optional()
        .float64("lstm_state_clip_min")
        .optional()
        .float64("lstm_state_clip_max")
        .optional()
        .flags("lstm_state_clip_nan")
        .asAll(SequenceOperators::recur);
    timed(family, "SequenceMask")
        .float32("value", 0)
        .as(
            call -> {
              NDArray x = timeFirst(call);
              return Elements.keep(x, Lengths.mask(x, lengths(call)), call.number("value"))
                  .swapAxes(0, call.integer("axis"));
            });
    timed(family, "SequenceLast").as(call -> Lengths.last(timeFirst(call), lengths(call)));
    timed(family, "SequenceReverse")
        .as(
            call ->
                Lengths.reverse(timeFirst(call), lengths(call)).swapAxes(0, call.integer("axis")));
  }

  private static Declaration timed(Family family, String name) {
    return family
        .define(name, "data", "sequence_length?")
        .flags("use_sequence_length")
        .integer("axis", 0);
  }

  private static NDArray timeFirst(Invocation call) {
    requireRankAtLeast("the data", call.data(), 2);
    require(call.integer("axis") == 0 || call.integer("axis") == 1, "axis must be 0 or 1");
    return call.data().swapAxes(0, call.integer("axis"));
  }

  private static NDArray lengths(Invocation call) {
    Shape data = timeFirst(call).shape();
    boolean isGiven = call.flag("use_sequence_length");
    List<NDArray> inputs = call.inputs(isGiven ? 2 : 1);
    return isGiven
        ? inputs.get(1)
        : Assembly.constant(Shape.of(data.get(1)), (double) data.get(0), DType.INT64);
  }

  private static List<NDArray> recur(Invocation call) {
    Cell cell = requireNonNull(CELLS.get(call.choice("mode")));
    int stateCount = cell == Cell.LSTM ? 2 : 1;
    boolean hasLengths = call.flag("use_sequence_length");
    List<NDArray> inputs = call.inputs(2 + stateCount + (hasLengths ? 1 : 0));
    require(
        inputs.stream()
            .limit(2 + stateCount)
            .allMatch(input -> input.dtype() == call.data().dtype()),
        "the data, the parameters and the states must have one dtype");
    require(call.number("p") >= 0 && call.number("p") <= 1, "p must be from 0 to 1");
    var stack =
        new RecurrentStack(
            cell,
            call.integer("state_size"),
            call.integer("num_layers"),
            call.flag("bidirectional") ? 2 : 1,
            call.has("projection_size") ? call.positive("projection_size") : 0,
            Modes.current().isTraining() ? call.number("p") : 0,
            call.has("lstm_state_clip_min") || call.has("lstm_state_clip_max")
                ? memory -> limit(call, memory)
                : null);
    List<NDArray> results =
        stack.run(
            inputs.get(0),
            inputs.get(1),
            inputs.subList(2, 2 + stateCount),
            hasLengths ? inputs.getLast() : null);
    return call.flag("state_outputs") ? results : results.subList(0, 1);
  }

  private static NDArray limit(Invocation call, NDArray memory) {
    double low = call.number("lstm_state_clip_min");
    NDArray clipped = memory.clip(low, call.number("lstm_state_clip_max"));
    return call.flag("lstm_state_clip_nan")
        ? Elements.keep(clipped, clipped.isNaN().not(), low)
        : clipped;
  }
}
