package dev.hadron.gluon.attention;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.LayerNorm;
import dev.hadron.gluon.nn.RmsNorm;
import dev.hadron.gluon.nn.Sequential;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A layer of Vaswani et al.'s transformer, on data with as many features as it has units. Its parts
 * are {@code attention}, in a decoder {@code cross_attention}, and {@code feed_forward}. What each
 * gives is added to its input, and each has a normalization, such as {@code attention_norm}.
 *
 * @param <T> the layer's own class
 */
public abstract class TransformerLayer<T extends TransformerLayer<T>> extends AttentionBlock<T> {
  /** What a layer has beside attention. */
  record Body(int hiddenUnits, Activation activation, boolean isNormFirst, boolean isRms) {
    static Body of(int units) {
      return new Body(Math.multiplyExact(4, units), Activation.relu(), false, false);
    }
  }

  /** A part with its normalization. */
  private record Part<B>(B block, Layer norm) {}

  private final Body body;
  private final Part<MultiHeadAttention> attention;
  private final @Nullable Part<MultiHeadAttention> crossAttention;
  private final Part<Sequential> feedForward;
  private final Dropout dropout;

  TransformerLayer(Settings settings, Body body, boolean readsMemory) {
    super(settings);
    this.body = body;
    attention = part("attention", new MultiHeadAttention(settings));
    crossAttention =
        readsMemory ? part("cross_attention", new MultiHeadAttention(settings.forMemory())) : null;
    feedForward =
        part(
            "feed_forward",
            Sequential.of(
                settings.dense(body.hiddenUnits).activation(body.activation),
                settings.dense(settings.units())));
    dropout = child("dropout", Dropout.of(settings.dropout()));
  }

  private <B extends Block<?, ?>> Part<B> part(String name, B block) {
    Layer norm = body.isRms ? RmsNorm.of() : LayerNorm.of();
    return new Part<>(child(name, block), child(name + "_norm", norm));
  }

  abstract T with(Settings changed, Body parts);

  @Override
  final T with(Settings changed) {
    return with(changed, body);
  }

  /** Sets the width of the feed-forward part, four times the units by default. */
  public final T hiddenUnits(int count) {
    return with(
        settings,
        new Body(
            Require.atLeast(settings.name(), "number of hidden units", count, 1),
            body.activation,
            body.isNormFirst,
            body.isRms));
  }

  /** Sets the activation of the feed-forward part, relu by default. */
  public final T activation(Activation activation) {
    return with(settings, new Body(body.hiddenUnits, activation, body.isNormFirst, body.isRms));
  }

  /** Normalizes each part's input, as GPT-2 does, and not the sum after it. */
  public final T normFirst() {
    return with(settings, new Body(body.hiddenUnits, body.activation, true, body.isRms));
  }

  /** Normalizes with {@link RmsNorm}, not {@link LayerNorm}. */
  public final T rmsNorm() {
    return with(settings, new Body(body.hiddenUnits, body.activation, body.isNormFirst, true));
  }

  @Override
  final NDArray outputWeight() {
    return attention.block.outputWeight();
  }

  @Override
  protected final NDArray forward(Tokens tokens) {
    Shape shape = tokens.data().shape();
    require(
        shape.rank() == 3 && shape.get(2) == settings.units(),
        "%s: the data must be (batch, length, %d), but it is %s",
        settings.name(),
        settings.units(),
        shape);
    require(
        (tokens.memory() == null) == (crossAttention == null),
        "%s: a decoder layer needs a memory, and an encoder layer takes none. For a decoder without"
            + " one, use a causal encoder layer.",
        settings.name());
    return Scope.call(() -> throughParts(tokens));
  }

  private NDArray throughParts(Tokens tokens) {
    NDArray x =
        residual(
            attention,
            tokens.data(),
            (block, in) ->
                block.apply(Tokens.of(in).withMask(tokens.mask()).withCache(tokens.cache())));
    if (crossAttention != null) {
      x =
          residual(
              crossAttention,
              x,
              (block, in) -> block.apply(tokens.withData(in).withMask(null).withCache(null)));
    }
    return residual(feedForward, x, Sequential::apply);
  }

  private <B> NDArray residual(Part<B> part, NDArray x, BiFunction<B, NDArray, NDArray> call) {
    NDArray sum =
        x.add(dropout.apply(call.apply(part.block, body.isNormFirst ? part.norm.apply(x) : x)));
    return body.isNormFirst ? sum : part.norm.apply(sum);
  }
}
