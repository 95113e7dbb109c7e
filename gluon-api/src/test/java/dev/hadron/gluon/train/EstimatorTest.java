package dev.hadron.gluon.train;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.Printed;
import dev.hadron.gluon.loss.L2Loss;
import dev.hadron.gluon.loss.SigmoidBinaryCrossEntropy;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.metric.Accuracy;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.optim.Sgd;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class EstimatorTest {
  @TempDir Path folder;

  private final StringWriter printed = new StringWriter();

  private static DataLoader signs(boolean isFlipped) {
    NDArray x = Sampling.normal(0, 1, Shape.of(64, 2));
    return DataLoader.of(
        Dataset.of(x, x.sum(1).mul(isFlipped ? -1 : 1).gt(0).asType(DType.INT32)), 16);
  }

  private static Layer network() {
    Layer net = Dense.of(2);
    net.initialize(Initializer.constant(0));
    return net;
  }

  private Estimator estimator(Layer net, Trainer trainer) {
    return Estimator.of(net, SoftmaxCrossEntropy.of(), trainer)
        .metric(Accuracy::of)
        .log(new PrintWriter(printed));
  }

  @Test
  void fitsValidatesAndReports() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(1));
        var train = signs(false);
        var test = signs(false)) {
      Estimator estimator = estimator(net, trainer).validation(test);
      List<Epoch> history = estimator.fit(train, 5);
      assertEquals(List.of(1, 2, 3, 4, 5), history.stream().map(Epoch::number).toList());
      assertTrue(
          history.getLast().training().get("loss") < history.getFirst().training().get("loss"));
      assertTrue(history.getLast().validation().get("accuracy") > 0.85);
      assertEquals(history.getLast().validation(), estimator.evaluate(test));
      assertTrue(
          printed
              .toString()
              .contains(history.getLast().toString().replace("epoch 5:", "epoch 5/5:")));
      assertTrue(
          assertThrows(
                  IllegalArgumentException.class, () -> estimator.monitor("acuracy").fit(train, 1))
              .getMessage()
              .contains("[loss, accuracy]"));
    }
  }

  @Test
  void stopsEarlyKeepsTheBestWeightsAndRemembersThatItHasStopped() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(1));
        var train = signs(false);
        var opposite = signs(true)) {
      Estimator estimator =
          estimator(net, trainer)
              .validation(opposite)
              .earlyStopping(2)
              .checkpoints(folder.resolve("new"));
      List<Epoch> history = estimator.fit(train, 10);
      assertEquals(3, history.size());
      assertTrue(printed.toString().contains("the best loss was in epoch 1"));
      assertEquals(List.of(), estimator.fit(train, 10));
      net.loadParameters(folder.resolve("new/best.params"));
      assertEquals(history.getFirst().validation(), estimator.evaluate(opposite));
    }
  }

  @Test
  void aRunThatResumesWithAnotherMonitoredValueForgetsTheBest() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.1));
        var train = signs(false);
        var opposite = signs(true)) {
      Estimator estimator = estimator(net, trainer).checkpoints(folder).earlyStopping(2);
      estimator.monitor("accuracy").fit(train, 1);
      assertEquals(5, estimator.fit(train, 6).size(), "the loss falls in every epoch");
      assertEquals(
          3,
          estimator.validation(opposite).fit(train, 20).size(),
          "the first validation is the best");
    }
  }

  @Test
  void aCheckpointOfFormatVersionOneResumes() throws IOException {
    Files.copy(
        Path.of("src/test/resources/checkpoints/version-1-estimator.checkpoint"),
        folder.resolve("latest.checkpoint"));
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(1));
        var train = signs(false);
        var opposite = signs(true)) {
      // It was saved after two epochs, of which the first was the best.
      List<Epoch> history =
          estimator(net, trainer)
              .validation(opposite)
              .earlyStopping(3)
              .checkpoints(folder)
              .fit(train, 10);
      assertEquals(List.of(3, 4), history.stream().map(Epoch::number).toList());
    }
  }

  @Test
  void printsNothingUnlessAsked() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(1));
        var train = signs(false)) {
      Estimator estimator =
          Estimator.of(net, SoftmaxCrossEntropy.of(), trainer).checkpoints(folder);
      estimator.fit(train, 1); // which also loads the back ends, with any warnings of theirs
      assertEquals("", Printed.by(() -> estimator.fit(train, 2)));
      assertTrue(
          Printed.by(() -> estimator.showProgress().fit(train, 3)).contains("epoch 3/3: loss"));
      assertEquals(
          "",
          Printed.by(() -> estimator.showProgress().log(new PrintWriter(printed)).fit(train, 4)));
      assertTrue(printed.toString().contains("epoch 4/4: loss"));
    }
  }

  @Test
  void aLossThatIsNotFiniteStopsBeforeItsUpdate() {
    NDArray x = NDArray.ones(6, 2);
    x.get(4).fill(Double.NaN);
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.5));
        var train = DataLoader.of(Dataset.of(x, NDArray.zeros(6)), 2)) {
      assertTrue(
          assertThrows(NonFiniteLossException.class, () -> estimator(net, trainer).fit(train, 2))
              .getMessage()
              .contains("NaN at batch 3 of epoch 1, with a learning rate of 0.5"));
      assertEquals(1, net.parameters().get("weight").data().isFinite().all().item());
    }
  }

  @Test
  void writesACheckedRecordForEachValue() throws IOException {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.25));
        var train = signs(false)) {
      estimator(net, trainer).tensorBoard(folder).fit(train, 2);
    }
    ByteBuffer file =
        ByteBuffer.wrap(Files.readAllBytes(folder.toFile().listFiles()[0].toPath()))
            .order(ByteOrder.LITTLE_ENDIAN);
    var events = new ArrayList<String>();
    while (file.hasRemaining()) {
      byte[] event = new byte[(int) file.getLong()];
      file.getInt();
      file.get(event);
      var crc = new CRC32C();
      crc.update(event);
      assertEquals((int) crc.getValue(), Integer.rotateLeft(file.getInt() - 0xa282ead8, 15));
      events.add(new String(event, StandardCharsets.ISO_8859_1));
    }
    assertTrue(events.getFirst().endsWith("brain.Event:2"));
    assertEquals(
        8,
        events.stream()
            .filter(event -> event.endsWith("batch/learning_rate\025\0\0\200>"))
            .count());
    assertEquals(2, events.stream().filter(event -> event.contains("training/accuracy")).count());
  }

  @Test
  void weightsThatAreNotFiniteNeverReplaceTheSavedOnes() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.5));
        var train = DataLoader.of(Dataset.of(NDArray.ones(2, 2), NDArray.zeros(2)), 2)) {
      Estimator estimator =
          Estimator.of(net, (scores, _) -> scores.sqrt().sum(1), trainer).checkpoints(folder);
      assertTrue(
          assertThrows(NonFiniteLossException.class, () -> estimator.fit(train, 1))
              .getMessage()
              .contains("'weight' is no longer finite"));
      assertEquals(0, folder.toFile().list().length);
    }
  }

  @Test
  void aRateThatIsSetBetweenTwoFitsOutlivesTheCheckpoint() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.5));
        var train = signs(false)) {
      Estimator estimator = estimator(net, trainer).checkpoints(folder);
      estimator.fit(train, 1);
      trainer.setLearningRate(0.125);
      estimator.fit(train, 2);
      assertEquals(0.125, trainer.learningRate());
    }
  }

  @Test
  void aValidationLossThatIsNotFiniteStops() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.5));
        var train = signs(false);
        var test =
            DataLoader.of(Dataset.of(NDArray.ones(2, 2).mul(Double.NaN), NDArray.zeros(2)), 2)) {
      assertTrue(
          assertThrows(
                  NonFiniteLossException.class,
                  () -> estimator(net, trainer).validation(test).fit(train, 2))
              .getMessage()
              .contains("validation loss is NaN in epoch 1"));
    }
  }

  @Test
  void aSingleScoreIsMeasuredThroughADecision() {
    try (Layer net = Dense.of(1);
        var train = signs(false)) {
      net.initialize(Initializer.constant(1));
      try (var trainer = new Trainer(net.parameters(), Sgd.of(0.5))) {
        Estimator estimator = Estimator.of(net, SigmoidBinaryCrossEntropy.of(), trainer);
        assertEquals(
            1,
            estimator.metric(Accuracy::of, logits -> logits.gt(0)).evaluate(train).get("accuracy"));
        assertTrue(
            assertThrows(
                    IllegalArgumentException.class,
                    () -> estimator.metric(Accuracy::of).evaluate(train))
                .getMessage()
                .contains("logits.gt(0)"));
      }
    }
  }

  @Test
  void theLossOfAHalfPrecisionNetworkMayExceedItsRange() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.5));
        var data =
            DataLoader.of(
                Dataset.of(NDArray.ones(2, 2).asType(DType.FLOAT16), NDArray.ones(2, 2).mul(400)),
                2)) {
      net.cast(DType.FLOAT16);
      assertEquals(80_000, Estimator.of(net, L2Loss.of(), trainer).evaluate(data).get("loss"));
    }
  }
}
