package dev.hadron.gluon.rnn;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cells in a stack, named 0, 1 and so on. Its states are theirs, in order. */
public final class SequentialCell extends RecurrentCell {
  private final List<RecurrentCell> cells;

  private SequentialCell(List<RecurrentCell> cells) {
    require(!cells.isEmpty(), "SequentialCell: it needs at least one cell");
    this.cells = cells;
    IntStream.range(0, cells.size()).forEach(i -> child(Integer.toString(i), cells.get(i)));
  }

  /** Returns a stack in which each cell takes the output of the one before. */
  public static SequentialCell of(RecurrentCell... cells) {
    return of(List.of(cells));
  }

  /** Returns a stack in which each cell takes the output of the one before. */
  public static SequentialCell of(List<? extends RecurrentCell> cells) {
    return new SequentialCell(List.copyOf(cells));
  }

  @Override
  public List<Integer> stateSizes() {
    return cells.stream().flatMap(cell -> cell.stateSizes().stream()).toList();
  }

  @Override
  protected int outputSize() {
    return cells.stream()
        .filter(cell -> !cell.stateSizes().isEmpty())
        .toList()
        .getLast()
        .outputSize();
  }

  @Override
  protected Stateful step(NDArray x, List<NDArray> states) {
    return inTurn(x, states, RecurrentCell::apply);
  }

  @Override
  Stateful scan(NDArray x, List<NDArray> states, @Nullable NDArray lengths) {
    return inTurn(x, states, (cell, input) -> cell.scan(input.data(), input.states(), lengths));
  }

  private Stateful inTurn(
      NDArray x, List<NDArray> states, BiFunction<RecurrentCell, Stateful, Stateful> call) {
    NDArray data = x;
    var next = new ArrayList<NDArray>();
    for (RecurrentCell cell : cells) {
      List<NDArray> own = states.subList(next.size(), next.size() + cell.stateSizes().size());
      Stateful result = call.apply(cell, new Stateful(data, own));
      data = result.data();
      next.addAll(result.states());
    }
    return new Stateful(data, next);
  }
}
