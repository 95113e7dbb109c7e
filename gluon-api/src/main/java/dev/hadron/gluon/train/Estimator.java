package dev.hadron.gluon.train;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.loss.Loss;
import dev.hadron.gluon.metric.Metric;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Trains a block on a loader's batches, which it copies to {@linkplain Block#context the block's
 * device}. Immutable: each setting returns a new estimator.
 *
 * {@snippet :
 * Estimator.of(net, SoftmaxCrossEntropy.of(), trainer)
 *     .metric(Accuracy::of)
 *     .validation(testLoader)
 *     .checkpoints(Path.of("out"))
 *     .showProgress()
 *     .fit(trainLoader, 10);
 * }
 */
public final class Estimator {
  private static final String NAME = "Estimator";

  private final Settings settings;

  private Estimator(Settings settings) {
    this.settings = settings;
  }

  /**
   * Returns an estimator that minimizes the mean loss of the block's output for each batch's data
   * and label.
   */
  public static Estimator of(Block<NDArray, NDArray> net, Loss loss, Trainer trainer) {
    return of(net, batch -> net.apply(batch.data()), loss, trainer);
  }

  /** The same, for a block with other inputs or outputs: {@code predict} calls it on a batch. */
  public static Estimator of(
      Block<?, ?> net, Function<Batch, NDArray> predict, Loss loss, Trainer trainer) {
    return new Estimator(
        new Settings(
            requireNonNull(net, "net"),
            requireNonNull(predict, "predict"),
            requireNonNull(loss, "loss"),
            requireNonNull(trainer, "trainer")));
  }

  private Estimator with(Consumer<Settings> change) {
    Settings copy = settings.copy();
    change.accept(copy);
    return new Estimator(copy);
  }

  /** Adds a metric, which is made anew for each pass. */
  public Estimator metric(Supplier<? extends Metric> metric) {
    return metric(metric, UnaryOperator.identity());
  }

  /** Adds a metric of a function of the prediction, such as {@code logits -> logits.gt(0)}. */
  public Estimator metric(Supplier<? extends Metric> metric, UnaryOperator<NDArray> decide) {
    var added =
        new Settings.Measure(requireNonNull(metric, "metric"), requireNonNull(decide, "decide"));
    return with(
        copy -> copy.metrics = Stream.concat(copy.metrics.stream(), Stream.of(added)).toList());
  }

  /** Evaluates on this data after each epoch, in predict mode. */
  public Estimator validation(DataLoader loader) {
    require(loader.size() > 0, "validation: the loader has no batches");
    return with(copy -> copy.validation = requireNonNull(loader, "loader"));
  }

  /**
   * Names the metric that decides which epoch is best, by default {@code loss}. It is validation's,
   * if there is any. A run that resumes with another such value starts its search for the best
   * anew.
   */
  public Estimator monitor(String name) {
    return with(copy -> copy.monitored = requireNonNull(name, "name"));
  }

  /** Stops after so many epochs in a row that were not the best. */
  public Estimator earlyStopping(int patience) {
    return with(copy -> copy.patience = Require.atLeast(NAME, "patience", patience, 1));
  }

  /**
   * After each epoch, writes {@code latest.checkpoint} in this folder, and {@code best.params} if
   * the epoch was the best. If that checkpoint is there already, {@link #fit} goes on from it.
   */
  public Estimator checkpoints(Path folder) {
    return checkpoints(folder, Integer.MAX_VALUE);
  }

  /** The same, and also writes the checkpoint after every so many batches of an epoch. */
  public Estimator checkpoints(Path folder, int batches) {
    return with(
        copy -> {
          copy.checkpoints = requireNonNull(folder, "folder");
          copy.batchesPerCheckpoint = Require.atLeast(NAME, "number of batches", batches, 1);
        });
  }

  /**
   * Writes each batch's loss and learning rate, and each epoch's values, in this folder for
   * TensorBoard.
   */
  public Estimator tensorBoard(Path folder) {
    return with(copy -> copy.tensorBoard = requireNonNull(folder, "folder"));
  }

  /** Prints progress on standard output: with a bar on a terminal, and otherwise as lines. */
  @SuppressWarnings("DefaultCharset") // standard output has an encoding of its own
  public Estimator showProgress() {
    return with(
        copy -> {
          copy.log = new PrintWriter(System.out, true);
          copy.mayUseTerminal = true;
        });
  }

  /** Writes those lines here instead. With neither setting, nothing is printed. */
  public Estimator log(PrintWriter log) {
    return with(
        copy -> {
          copy.log = requireNonNull(log, "log");
          copy.mayUseTerminal = false;
        });
  }

  /** Calls back after each epoch, before its checkpoint is written. */
  public Estimator afterEpoch(Consumer<Epoch> listener) {
    return with(copy -> copy.afterEpoch = copy.afterEpoch.andThen(listener));
  }

  /**
   * Trains until so many epochs are done, counting those of a checkpoint, and returns the ones that
   * it ran. The block is left with the last epoch's weights.
   *
   * @throws NonFiniteLossException if a loss or a weight is NaN or infinite
   */
  public List<Epoch> fit(DataLoader data, int epochs) {
    Require.atLeast(NAME, "number of epochs", epochs, 1);
    require(data.size() > 0, "fit: the loader has no batches");
    require(
        data.shards() == 1 || data.shards() == settings.trainer.store().size(),
        "fit: the loader is divided among %d ranks, but the trainer is not. Call"
            + " trainer.setStore(store).",
        data.shards());
    try (var run = new Run(settings, data)) {
      return run.until(epochs);
    }
  }

  /** Returns the loss and the metrics on some data, in predict mode. */
  public Map<String, Double> evaluate(DataLoader data) {
    return Scores.of(settings, data);
  }
}
