package dev.hadron.gluon.attention;

import static dev.hadron.gluon.attention.PlainTransformer.sum;
import static dev.hadron.gluon.nn.BlockChecks.assertRefused;
import static dev.hadron.gluon.nn.BlockChecks.assertWorksEveryWay;
import static dev.hadron.gluon.nn.BlockChecks.noise;
import static dev.hadron.gluon.nn.BlockChecks.randomize;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.Index;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.engine.Engine;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.Initializer;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.Scoped;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Scoped
class AttentionTest {
  private static double[][] rows(NDArray x, int sample) {
    return x.get(sample).asType(DType.FLOAT64).toArray(double[][].class);
  }

  private static void assertGives(
      AttentionBlock<?> block,
      Tokens tokens,
      BiFunction<PlainTransformer, Integer, double[][]> formula) {
    try (block) {
      randomize(block, () -> block.apply(tokens));
      var plain = new PlainTransformer(block, 2);
      double[][][] expected = {formula.apply(plain, 0), formula.apply(plain, 1)};
      assertClose(NDArray.of(expected).asType(DType.FLOAT32), block.apply(tokens));
    }
  }

  @Test
  void attentionFollowsItsFormulaUnderAnyMask() {
    NDArray x = noise(2, 3, 5);
    NDArray mask = Sampling.bernoulli(0.7, Shape.of(2, 3, 3)).asType(DType.FLOAT32);
    mask.fill(0, Index.at(1), Index.at(2)); // a query that sees nothing
    assertGives(
        MultiHeadAttention.of(8, 2).causal().rotary(),
        Tokens.of(x).withMask(mask),
        (plain, n) ->
            plain.attention(
                "", rows(x, n), rows(x, n), (i, j) -> j <= i && rows(mask, n)[i][j] != 0, true));
    NDArray memory = noise(2, 4, 6);
    assertGives(
        MultiHeadAttention.of(8, 2).noBias(),
        Tokens.of(x).withMemory(memory),
        (plain, n) -> plain.attention("", rows(x, n), rows(memory, n), (_, _) -> true, false));
  }

  @Test
  void anEncoderLayerFollowsItsFormula() {
    NDArray x = noise(2, 3, 8);
    assertGives(
        TransformerEncoderLayer.of(8, 2).normFirst().rmsNorm().hiddenUnits(5),
        Tokens.of(x).withMask(NDArray.of(new int[] {1, 1, 0, 1, 1, 1}, 2, 3)),
        (plain, n) -> {
          double[][] in = plain.rmsNorm("attention_norm", rows(x, n), 1e-6);
          double[][] y =
              sum(rows(x, n), plain.attention("attention.", in, in, (_, j) -> j < 2 + n, false));
          return sum(y, plain.feedForward(plain.rmsNorm("feed_forward_norm", y, 1e-6)));
        });
  }

  @Test
  void aDecoderLayerFollowsItsFormula() {
    NDArray x = noise(2, 3, 8);
    NDArray memory = noise(2, 2, 6);
    assertGives(
        TransformerDecoderLayer.of(8, 2).rotary(),
        Tokens.of(x).withMemory(memory, NDArray.of(new boolean[] {true, false, true, true}, 2, 2)),
        (plain, n) -> {
          double[][] y = rows(x, n);
          y =
              plain.layerNorm(
                  "attention_norm",
                  sum(y, plain.attention("attention.", y, y, (i, j) -> j <= i, true)));
          y =
              plain.layerNorm(
                  "cross_attention_norm",
                  sum(
                      y,
                      plain.attention(
                          "cross_attention.", y, rows(memory, n), (_, j) -> j <= n, false)));
          return plain.layerNorm("feed_forward_norm", sum(y, plain.feedForward(y)));
        });
  }

  @Test
  void aDecoderLayerWorksEveryWay(@TempDir Path folder) {
    var layer = TransformerDecoderLayer.of(4, 2).rotary().dropout(0.2);
    assertWorksEveryWay(
        layer,
        in -> List.of(layer.apply(Tokens.of(in.get(0)).withMemory(in.get(1), in.get(2)))),
        List.of(
            noise(2, 3, 4),
            noise(2, 5, 6),
            NDArray.of(new int[] {1, 1, 1, 0, 0, 1, 1, 1, 1, 1}, 2, 5)),
        folder);
  }

  /** Counts how often it is traced. */
  private static final class Generator extends Block<Tokens, NDArray> {
    final TransformerEncoderLayer layer =
        child("layer", TransformerEncoderLayer.of(8, 2).causal().rotary());
    int runs;

    @Override
    protected NDArray forward(Tokens tokens) {
      runs++;
      return layer.apply(tokens);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void generatingFromACacheEqualsOnePassAndCostsNothingMoreForEachToken(boolean isHybridized) {
    NDArray x = noise(2, 8, 8);
    try (var net = new Generator()) {
      randomize(net, () -> net.layer.apply(x));
      NDArray whole = net.layer.apply(x);
      net.hybridize(isHybridized);
      try (var cache = net.layer.newCache(2, 8)) {
        BiFunction<Integer, Integer, NDArray> feed =
            (from, to) -> net.apply(Tokens.of(x.slice(1, from, to)).withCache(cache));
        assertClose(whole.slice(1, 0, 3), feed.apply(0, 3));
        var liveBytes = new HashSet<Long>();
        for (int token = 3; token < 8; token++) {
          try (var _ = Scope.open()) {
            assertClose(whole.slice(1, token, token + 1), feed.apply(token, token + 1));
          }
          Engine.get().waitAll();
          liveBytes.add(Memory.stats(Context.cpu()).liveBytes());
        }
        assertEquals(1, liveBytes.size());
        assertEquals(isHybridized ? 2 : 6, net.runs);

        NDArray keys = cache.keys().copy();
        String message =
            assertThrows(TaskFailedException.class, () -> feed.apply(0, 1).waitToRead())
                .getMessage();
        assertTrue(message.contains("the cache is full"), message);
        assertEquals(8, cache.length().item());
        assertClose(keys, cache.keys());
        cache.clear();
        assertClose(whole.slice(1, 0, 3), feed.apply(0, 3));
      }
    }
  }

  @Test
  void badInputIsNamed() {
    assertRefused("3 heads must divide", () -> MultiHeadAttention.of(8, 3));
    assertRefused("even size", () -> MultiHeadAttention.of(6, 2).rotary());
    try (var layer = TransformerEncoderLayer.of(8, 2)) {
      layer.initialize(Initializer.xavier());
      Tokens tokens = Tokens.of(noise(2, 3, 8));
      assertRefused("(batch, length, 8)", () -> layer.apply(noise(2, 3, 7)));
      assertRefused("a mask must be", () -> layer.apply(tokens.withMask(noise(3, 3))));
      assertRefused("takes none", () -> layer.apply(tokens.withMemory(tokens.data())));
      try (var small = layer.newCache(2, 2);
          var narrow = layer.newCache(1, 4)) {
        assertRefused("from 1 to 2 tokens", () -> layer.apply(tokens.withCache(small)));
        assertRefused("the cache must have shape", () -> layer.apply(tokens.withCache(narrow)));
        assertRefused(
            "while recording", () -> Autograd.record(() -> layer.apply(tokens.withCache(small))));
      }
    }
  }
}
