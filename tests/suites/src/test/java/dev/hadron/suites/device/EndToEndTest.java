package dev.hadron.suites.device;

import static dev.hadron.suites.support.Checks.assertNear;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Predictor;
import dev.hadron.gluon.SymbolBlock;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.attention.KeyValueCache;
import dev.hadron.gluon.attention.Tokens;
import dev.hadron.gluon.attention.TransformerEncoderLayer;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.metric.Accuracy;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Embedding;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.AdamW;
import dev.hadron.gluon.rnn.Gru;
import dev.hadron.gluon.rnn.Lstm;
import dev.hadron.gluon.rnn.SequenceLayout;
import dev.hadron.gluon.train.Epoch;
import dev.hadron.gluon.train.Estimator;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.TestDevice;
import dev.hadron.testing.Scoped;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A small model is trained, resumed, served and exported on a device, and gives the CPU's results.
 */
@Scoped
@Tag("any-device")
class EndToEndTest {
  private static final double TOLERANCE = 1e-4;
  private static final int WORDS = 5;
  private static final int LENGTH = 3;
  private static final int BATCH = 2;

  private final Context device = TestDevice.second();

  @TempDir Path folder;

  private static Layer network() {
    return Sequential.of(
        Embedding.of(WORDS, 4),
        new Encoder(),
        Lstm.of(2).layout(SequenceLayout.NTC),
        Gru.of(2).layout(SequenceLayout.NTC),
        Dense.of(2));
  }

  private static final class Encoder extends Layer {
    private final TransformerEncoderLayer layer =
        child("layer", TransformerEncoderLayer.of(4, 2).causal().rotary().dropout(0.1));

    @Override
    protected NDArray forward(NDArray x) {
      return layer.apply(x);
    }
  }

  private static NDArray sentences() {
    return NDArray.of(new int[] {0, 1, 2, 4, 3, 3, 1, 1, 0, 2, 4, 4}, 2 * BATCH, LENGTH);
  }

  /**
   * Trains a new network from one seed, or from the checkpoint in a folder, with data on the host.
   */
  private static List<Epoch> fit(Layer net, Context device, Path checkpoints, int epochs) {
    Sampling.seed(11);
    net.to(device);
    net.initialize(Initializer.xavier());
    net.hybridize();
    Dataset data = Dataset.of(sentences(), NDArray.of(new int[] {0, 1, 0, 1}));
    // A large epsilon, or the rounding of gradients that are all but zero would decide their steps.
    try (var trainer = new Trainer(net.parameters(), AdamW.of(0.05).epsilon(0.01));
        var loader = DataLoader.of(data, BATCH).shuffle();
        var validation = DataLoader.of(data, BATCH)) {
      trainer.setMaxGradientNorm(1);
      return Estimator.of(net, SoftmaxCrossEntropy.of(), trainer)
          .metric(Accuracy::of)
          .validation(validation)
          .checkpoints(checkpoints)
          .fit(loader, epochs);
    }
  }

  private void assertThere(NDArray expected, NDArray actual, String what) {
    assertEquals(device, actual.context(), what);
    assertNear(expected, actual, TOLERANCE, what);
  }

  @Test
  void aModelIsTrainedResumedServedAndExported() {
    try (Layer home = network();
        Layer stopped = network();
        Layer resumed = network()) {
      Epoch expected = fit(home, Context.cpu(), folder.resolve("home"), 2).getLast();
      fit(stopped, device, folder.resolve("device"), 1);
      List<Epoch> rest = fit(resumed, device, folder.resolve("device"), 2);
      assertEquals(1, rest.size());
      expected
          .validation()
          .forEach(
              (name, value) ->
                  assertEquals(value, rest.getFirst().validation().get(name), TOLERANCE, name));
      home.parameters()
          .forEach(
              (name, each) ->
                  assertThere(each.data(), resumed.parameters().get(name).data(), name));

      NDArray words = sentences().slice(0, 0, BATCH);
      assertServes(home.apply(words), resumed, words);
    }
  }

  private void assertServes(NDArray expected, Layer net, NDArray words) {
    net.hybridize(false);
    assertThere(expected, net.apply(words.to(device)), "eager");
    net.export(folder.resolve("net"), words.to(device));
    Path symbol = folder.resolve("net-symbol.json");
    Path params = folder.resolve("net-0000.params");
    try (var there = Predictor.load(symbol, params, device);
        var onHost = Predictor.load(symbol, params);
        var block = SymbolBlock.load(symbol, params)) {
      assertThere(expected, there.predict(words), "loaded onto the device");
      NDArray back = onHost.predict(words.to(device));
      assertEquals(Context.cpu(), back.context());
      assertNear(expected, back, TOLERANCE, "loaded onto the host");
      block.to(device);
      try (var ofBlock = Predictor.of(block);
          NDArray later = ofBlock.predictAsync(Map.of("data", words)).join().getFirst()) {
        assertThere(expected, later, "made of a moved block");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCacheOnTheDeviceGivesWhatTheWholeSequenceDoesOnTheHost(boolean isHybrid) {
    try (var layer = TransformerEncoderLayer.of(4, 2).causal().rotary()) {
      layer.initialize(Initializer.xavier());
      NDArray x = Sampling.normal(0, 1, Shape.of(1, LENGTH, 4));
      NDArray expected = layer.apply(x);
      layer.to(device);
      layer.hybridize(isHybrid);
      try (KeyValueCache cache = layer.newCache(1, LENGTH)) {
        for (int i = 0; i < LENGTH; i++) {
          Tokens token = Tokens.of(x.slice(1, i, i + 1).to(device)).withCache(cache);
          assertThere(expected.slice(1, i, i + 1), layer.apply(token), "token " + i);
        }
      }
    }
  }
}
