package dev.hadron.internal.ops.sequence;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireFloating;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.nn.RandomDrop;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recurrent layers whose parameters are packed in one vector, as cuDNN and MXNet pack them: for
 * each layer and direction the input, state and projection weights; then, in that order, the input
 * and state biases. For routines.
 *
 * @param projection the size of each output, or 0 if that is the state's
 * @param dropout the rate between layers
 * @param limitMemory is applied to an LSTM's memory at each step, if there is a limit
 */
public record RecurrentStack(
    Cell cell,
    long stateSize,
    int layers,
    int directions,
    long projection,
    double dropout,
    @Nullable UnaryOperator<NDArray> limitMemory) {
  /**
   * Returns the outputs, then each final state. States are (layers times directions, batch, size).
   */
  public List<NDArray> run(
      NDArray data, NDArray parameters, List<NDArray> states, @Nullable NDArray lengths) {
    requireRank("the data", data, 3);
    requireFloating("the data", data);
    require(
        data.shape().get(0) > 0 && stateSize > 0 && layers > 0,
        "needs at least one step, one layer and one unit, but has %d, %d and %d",
        data.shape().get(0),
        layers,
        stateSize);
    require(
        projection == 0 || (cell == Cell.LSTM && projection > 0),
        "only an LSTM has a projection, and its size is positive");
    for (int i = 0; i < states.size(); i++) {
      requireShape(
          i == 0 ? "the state" : "the cell state",
          states.get(i),
          (long) layers * directions,
          data.shape().get(1),
          i == 0 ? outputSize() : stateSize);
    }
    List<RecurrentLayer> units = unpack(Casts.widen(parameters), data.shape().get(2));
    NDArray valid = lengths == null ? null : Lengths.checked(data, lengths, 0);
    var runs = new ArrayList<RecurrentLayer.Run>();
    NDArray x = Casts.widen(data);
    for (int layer = 0; layer < layers; layer++) {
      NDArray input = layer > 0 && dropout > 0 ? new RandomDrop(dropout, List.of()).draw(x) : x;
      for (int direction = 0; direction < directions; direction++) {
        int unit = runs.size();
        runs.add(
            units
                .get(unit)
                .run(
                    input,
                    states.stream().map(state -> Casts.widen(state.get(unit))).toList(),
                    valid,
                    direction == 1));
      }
      x =
          Assembly.concat(
              runs.stream()
                  .skip((long) layer * directions)
                  .map(RecurrentLayer.Run::outputs)
                  .toList(),
              -1);
    }
    Stream<NDArray> finalStates =
        IntStream.range(0, states.size())
            .mapToObj(
                i -> Assembly.stack(runs.stream().map(run -> run.finalState().get(i)).toList(), 0));
    return Stream.concat(Stream.of(x), finalStates)
        .map(result -> Casts.ifNeeded(result, data.dtype()))
        .toList();
  }

  private long outputSize() {
    return projection > 0 ? projection : stateSize;
  }

  private List<RecurrentLayer> unpack(NDArray parameters, long features) {
    int units = layers * directions;
    long rows = cell.gates() * stateSize;
    var shapes = new ArrayList<Shape>();
    for (int unit = 0; unit < units; unit++) {
      shapes.add(Shape.of(rows, unit < directions ? features : directions * outputSize()));
      shapes.add(Shape.of(rows, outputSize()));
      shapes.add(Shape.of(projection, stateSize));
    }
    shapes.addAll(Collections.nCopies(2 * units, Shape.of(rows)));
    requireShape("the parameters", parameters, shapes.stream().mapToLong(Shape::size).sum());
    List<NDArray> flat = Split.into(parameters, 0, shapes.stream().map(Shape::size).toList());
    IntFunction<NDArray> part = i -> Views.reshape(flat.get(i), shapes.get(i));
    return IntStream.range(0, units)
        .mapToObj(
            unit ->
                new RecurrentLayer(
                    cell,
                    part.apply(3 * unit),
                    part.apply(3 * unit + 1),
                    projection > 0 ? part.apply(3 * unit + 2) : null,
                    part.apply(3 * units + 2 * unit),
                    part.apply(3 * units + 2 * unit + 1),
                    limitMemory))
        .toList();
  }
}
