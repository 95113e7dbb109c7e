package dev.hadron.gluon.rnn;

import dev.hadron.gluon.nn.Activation;

/** Layers of {@link RnnCell}, with one state. */
public final class Rnn extends RecurrentLayer<Rnn> {
  private final boolean isTanh;

  private Rnn(Settings settings, boolean isTanh) {
    super(
        settings,
        isTanh ? "rnn_tanh" : "rnn_relu",
        features ->
            new RnnCell(
                settings.units(), features, isTanh ? Activation.tanh() : Activation.relu()));
    this.isTanh = isTanh;
  }

  /** Returns a layer with this many outputs. As in Gluon, its activation is relu. */
  public static Rnn of(int units) {
    return new Rnn(Settings.of("Rnn", units), false);
  }

  /** Makes the activation tanh. */
  public Rnn tanh() {
    return new Rnn(settings, true);
  }

  @Override
  Rnn with(Settings changed) {
    return new Rnn(changed, isTanh);
  }
}
