package dev.hadron.gluon.attention;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.nn.Dense;

/**
 * A block from {@link Tokens} to (batch, length, units).
 *
 * @param <B> the block's own class
 */
public abstract class AttentionBlock<B extends AttentionBlock<B>> extends Block<Tokens, NDArray> {
  /**
   * What all attention has.
   *
   * @param rotaryBase 0 for no rotary positions
   */
  record Settings(
      String name,
      int units,
      int heads,
      boolean isCausal,
      double rotaryBase,
      double dropout,
      boolean hasBias) {
    static Settings of(String name, int units, int heads) {
      Require.atLeast(name, "number of units", units, 1);
      Require.atLeast(name, "number of heads", heads, 1);
      require(units % heads == 0, "%s: %d heads must divide the %d units", name, heads, units);
      return new Settings(name, units, heads, false, 0, 0, true);
    }

    int headSize() {
      return units / heads;
    }

    /** The memory's positions have nothing to do with the data's. */
    Settings forMemory() {
      return new Settings(name, units, heads, false, 0, dropout, hasBias);
    }

    Dense dense(int outputs) {
      Dense dense = Dense.of(outputs).noFlatten();
      return hasBias ? dense : dense.noBias();
    }
  }

  final Settings settings;

  AttentionBlock(Settings settings) {
    this.settings = settings;
  }

  abstract B with(Settings changed);

  private B with(boolean isCausal, double rotaryBase, double dropout, boolean hasBias) {
    return with(
        new Settings(
            settings.name, settings.units, settings.heads, isCausal, rotaryBase, dropout, hasBias));
  }

  /** Lets no token attend to a later one. */
  public final B causal() {
    return with(true, settings.rotaryBase, settings.dropout, settings.hasBias);
  }

  /** Rotates queries and keys by their positions, with a base of 10,000. */
  public final B rotary() {
    return rotary(10_000);
  }

  /**
   * Rotates elements i and {@code i + n / 2} of each query and key of size n by the angle {@code
   * position / base^(2 i / n)}.
   */
  public final B rotary(double base) {
    require(
        settings.headSize() % 2 == 0,
        "%s: rotary positions need heads of an even size, but it is %d",
        settings.name,
        settings.headSize());
    return with(
        settings.isCausal,
        Require.positive(settings.name, "rotary base", base),
        settings.dropout,
        settings.hasBias);
  }

  /**
   * Sets the rate of dropout, 0 by default: of the attention weights, and in a transformer layer of
   * what each part adds.
   */
  public final B dropout(double rate) {
    return with(
        settings.isCausal,
        settings.rotaryBase,
        Require.fraction(settings.name, "rate of dropout", rate),
        settings.hasBias);
  }

  /** Leaves the biases of its dense layers out. */
  public final B noBias() {
    return with(settings.isCausal, settings.rotaryBase, settings.dropout, false);
  }

  /** Runs the block on (batch, length, features) data alone. */
  public final NDArray apply(NDArray data) {
    return apply(Tokens.of(data));
  }

  /**
   * Returns an empty cache for up to this many tokens, in the dtype and on the device of the block,
   * which must have been initialized.
   */
  public final KeyValueCache newCache(int batch, int capacity) {
    Shape shape =
        Shape.of(
            Require.atLeast(settings.name, "batch size", batch, 1),
            settings.heads,
            Require.atLeast(settings.name, "capacity", capacity, 1),
            settings.headSize());
    return KeyValueCache.empty(shape, outputWeight());
  }

  /** A weight whose shape is never deferred. */
  abstract NDArray outputWeight();
}
