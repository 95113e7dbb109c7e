package dev.hadron.gluon.attention;

/**
 * Causal attention of the data to itself, attention to the memory, then a feed-forward part. Rotary
 * positions and a cache are for the first.
 */
public final class TransformerDecoderLayer extends TransformerLayer<TransformerDecoderLayer> {
  private TransformerDecoderLayer(Settings settings, Body body) {
    super(settings, body, true);
  }

  /** Returns a layer of this width, which the heads must divide. */
  public static TransformerDecoderLayer of(int units, int heads) {
    return new TransformerDecoderLayer(
            Settings.of("TransformerDecoderLayer", units, heads), Body.of(units))
        .causal();
  }

  @Override
  TransformerDecoderLayer with(Settings changed, Body parts) {
    return new TransformerDecoderLayer(changed, parts);
  }
}
