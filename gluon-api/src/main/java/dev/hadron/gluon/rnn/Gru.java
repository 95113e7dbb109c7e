package dev.hadron.gluon.rnn;

/** Layers of {@link GruCell}, with one state. */
public final class Gru extends RecurrentLayer<Gru> {
  private Gru(Settings settings) {
    super(settings, "gru", features -> new GruCell(settings.units(), features));
  }

  /** Returns a layer with this many outputs. */
  public static Gru of(int units) {
    return new Gru(Settings.of("Gru", units));
  }

  @Override
  Gru with(Settings changed) {
    return new Gru(changed);
  }
}
