package dev.hadron.gluon.rnn;

import dev.hadron.gluon.internal.Require;

/** Layers of {@link LstmCell}, whose two states are the output and the memory. */
public final class Lstm extends RecurrentLayer<Lstm> {
  private final int projection;

  private Lstm(Settings settings, int projection) {
    super(settings, "lstm", features -> new LstmCell(settings.units(), features, projection));
    this.projection = projection;
  }

  /** Returns a layer with a memory of this size. */
  public static Lstm of(int units) {
    return new Lstm(Settings.of("Lstm", units), 0);
  }

  /** Maps each output to this size. */
  public Lstm projection(int size) {
    return new Lstm(settings, Require.atLeast(settings.name(), "projection's size", size, 1));
  }

  @Override
  Lstm with(Settings changed) {
    return new Lstm(changed, projection);
  }
}
