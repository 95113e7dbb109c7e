package dev.hadron.gluon.train;

import dev.hadron.NDArray;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.loss.Loss;
import dev.hadron.gluon.metric.Metric;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What an estimator has been told. It is only changed while it is a fresh copy. */
final class Settings implements Cloneable {
  /** A metric, and what it sees of a prediction. */
  record Measure(Supplier<? extends Metric> metric, UnaryOperator<NDArray> decide) {}

  final Block<?, ?> net;
  final Function<Batch, NDArray> predict;
  final Loss loss;
  final Trainer trainer;
  List<Measure> metrics = List.of();
  @Nullable DataLoader validation;
  String monitored = Scores.LOSS;
  int patience = Integer.MAX_VALUE;
  @Nullable Path checkpoints;
  int batchesPerCheckpoint;
  @Nullable Path tensorBoard;
  PrintWriter log = new PrintWriter(Writer.nullWriter());
  boolean mayUseTerminal;
  Consumer<Epoch> afterEpoch = _ -> {};

  Settings(Block<?, ?> net, Function<Batch, NDArray> predict, Loss loss, Trainer trainer) {
    this.net = net;
    this.predict = predict;
    this.loss = loss;
    this.trainer = trainer;
  }

  Settings copy() {
    try {
      return (Settings) clone();
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
