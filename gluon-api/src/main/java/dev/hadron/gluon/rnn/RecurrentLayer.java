package dev.hadron.gluon.rnn;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.MxnetCall;
import dev.hadron.gluon.internal.Require;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stack of cells that runs over whole sequences as one operator. {@code apply} starts from zeros
 * and gives the outputs; {@link #unroll} takes and gives states too. Each state is (layers times
 * directions, batch, size). The first input decides the number of features.
 *
 * <p>As in MXNet's files, the parameters are those of a {@link SequentialCell} named {@code
 * _unfused}, such as {@code _unfused.0.i2h_weight}.
 *
 * @param <R> the layer's own class
 */
public abstract class RecurrentLayer<R extends RecurrentLayer<R>> extends Layer {
  /** What all recurrent layers have. */
  record Settings(
      String name,
      int units,
      long features,
      int layers,
      int directions,
      double dropout,
      SequenceLayout layout) {
    static Settings of(String name, int units) {
      return new Settings(
          name,
          Require.atLeast(name, "number of units", units, 1),
          Parameter.DEFERRED,
          1,
          1,
          0,
          SequenceLayout.TNC);
    }
  }

  final Settings settings;
  private final String mode;

  /** For each layer, one for each direction. */
  private final List<BasicCell> cells = new ArrayList<>();

  /** The mode is the operator's, and the function makes a cell for a number of features. */
  RecurrentLayer(Settings settings, String mode, LongFunction<BasicCell> cell) {
    this.settings = settings;
    this.mode = mode;
    var stack = new ArrayList<RecurrentCell>();
    for (int layer = 0; layer < settings.layers; layer++) {
      long features = layer == 0 ? settings.features : joinedSize();
      BasicCell forwards = cell.apply(features);
      cells.add(forwards);
      if (settings.directions == 2) {
        cells.add(cell.apply(features));
      }
      stack.add(
          settings.directions == 2 ? BidirectionalCell.of(forwards, cells.getLast()) : forwards);
    }
    child("_unfused", SequentialCell.of(stack));
  }

  abstract R with(Settings changed);

  private R with(long features, int layers, int directions, double dropout, SequenceLayout layout) {
    return with(
        new Settings(settings.name, settings.units, features, layers, directions, dropout, layout));
  }

  /** Sets the number of features, so that the weights exist before the first call. */
  public final R inUnits(int features) {
    return with(
        BasicCell.checkedFeatures(settings.name, features),
        settings.layers,
        settings.directions,
        settings.dropout,
        settings.layout);
  }

  /** Sets the height of the stack, 1 by default. */
  public final R layers(int count) {
    return with(
        settings.features,
        Require.atLeast(settings.name, "number of layers", count, 1),
        settings.directions,
        settings.dropout,
        settings.layout);
  }

  /** Has each layer read backwards too, which doubles the size of its output. */
  public final R bidirectional() {
    return with(settings.features, settings.layers, 2, settings.dropout, settings.layout);
  }

  /** Sets the rate of dropout between layers, 0 by default. */
  public final R dropout(double rate) {
    return with(
        settings.features,
        settings.layers,
        settings.directions,
        Require.fraction(settings.name, "rate of dropout", rate),
        settings.layout);
  }

  /** Sets the layout of the input and the output. As in Gluon, time is first by default. */
  public final R layout(SequenceLayout layout) {
    return with(
        settings.features,
        settings.layers,
        settings.directions,
        settings.dropout,
        requireNonNull(layout, "layout"));
  }

  @Override
  protected final NDArray forward(NDArray x) {
    return Scope.call(() -> unroll(x, List.of()).data());
  }

  /** Returns every output and the last states. An empty list of states stands for zeros. */
  public final Stateful unroll(NDArray x, List<NDArray> states) {
    return unroll(x, states, null);
  }

  /**
   * Runs over sequences that are padded.
   *
   * @param lengths (batch); past its length, a sequence's outputs are zeros and its states stand
   *     still
   */
  public final Stateful unroll(NDArray x, List<NDArray> states, @Nullable NDArray lengths) {
    return inOwnMode(
        () -> settings.layout.timeMajor(settings.name, x, steps -> fused(steps, states, lengths)));
  }

  private Stateful fused(NDArray x, List<NDArray> states, @Nullable NDArray lengths) {
    BasicCell first = cells.getFirst();
    List<Shape> shapes =
        first.stateSizes().stream()
            .map(size -> Shape.of(cells.size(), x.shape().get(1), size))
            .toList();
    List<NDArray> initial = States.orZeros(settings.name, states, shapes, x);
    var inputs = new ArrayList<>(List.of(x, packedParameters(x.shape().get(2))));
    inputs.addAll(initial);
    MxnetCall call =
        MxnetCall.of("RNN")
            .with("mode", mode)
            .with("state_size", settings.units)
            .with("num_layers", settings.layers)
            .with("bidirectional", settings.directions == 2)
            .with("p", settings.dropout)
            .with("state_outputs", true);
    if (first.projection > 0) {
      call.with("projection_size", first.projection);
    }
    if (lengths != null) {
      call.with("use_sequence_length", true);
      inputs.add(lengths);
    }
    List<NDArray> results = call.onAll(inputs);
    return new Stateful(results.getFirst(), results.subList(1, results.size()));
  }

  private NDArray packedParameters(long features) {
    Stream<NDArray> weights =
        IntStream.range(0, cells.size())
            .boxed()
            .flatMap(i -> cells.get(i).weights(i < settings.directions ? features : joinedSize()));
    return NDArrays.concat(
        Stream.concat(weights, cells.stream().flatMap(BasicCell::biases))
            .map(NDArray::flatten)
            .toList(),
        0);
  }

  private long joinedSize() {
    return (long) settings.directions * cells.getFirst().outputSize();
  }
}
