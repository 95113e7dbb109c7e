package dev.hadron.gluon.attention;

/**
 * Attention of the data to itself, then a feed-forward part. When {@link #causal}, it is a layer of
 * GPT.
 */
public final class TransformerEncoderLayer extends TransformerLayer<TransformerEncoderLayer> {
  private TransformerEncoderLayer(Settings settings, Body body) {
    super(settings, body, false);
  }

  /** Returns a layer of this width, which the heads must divide. */
  public static TransformerEncoderLayer of(int units, int heads) {
    return new TransformerEncoderLayer(
        Settings.of("TransformerEncoderLayer", units, heads), Body.of(units));
  }

  @Override
  TransformerEncoderLayer with(Settings changed, Body parts) {
    return new TransformerEncoderLayer(changed, parts);
  }
}
