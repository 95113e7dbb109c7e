package dev.hadron.gluon.train;

import static java.util.Objects.requireNonNull;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.gluon.Checkpoint;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.kvstore.KVStore;
import dev.hadron.internal.base.FileErrors;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** One call of {@link Estimator#fit}. */
final class Run implements AutoCloseable {
  private static final String LATEST = "latest.checkpoint";
  private static final String BEST = "best.params";

  private final Settings settings;
  private final DataLoader data;
  private final KVStore store;

  /** Only rank 0 prints, and writes files. */
  private final PrintWriter log;

  /** 1 if the monitored value should fall, and -1 if it should rise. */
  private final int direction;

  private final @Nullable EventFile events;

  // What a checkpoint holds of the run itself.
  private int epochsDone;
  private int epochsSinceBest;
  private double best = Double.POSITIVE_INFINITY;

  Run(Settings settings, DataLoader data) {
    this.settings = settings;
    this.data = data;
    store = settings.trainer.store();
    log = store.rank() == 0 ? settings.log : new PrintWriter(Writer.nullWriter());
    try (var scores = new Scores(settings)) {
      direction = scores.isHigherBetter(settings.monitored) ? -1 : 1;
      if (store.size() > 1) {
        var _ =
            scores.values(); // so that a metric that ranks cannot combine does not cost an epoch
      }
    }
    store.onFirstRank(() -> Optional.ofNullable(settings.checkpoints).ifPresent(Run::createFolder));
    events =
        settings.tensorBoard == null || store.rank() > 0
            ? null
            : new EventFile(createFolder(settings.tensorBoard));
  }

  /** Checked before training, so that a wrong folder does not cost an epoch. */
  private static Path createFolder(Path folder) {
    try {
      Files.delete(Files.createTempFile(Files.createDirectories(folder), ".probe", null));
      return folder;
    } catch (IOException e) {
      throw FileErrors.cannot("write to the folder", folder, e);
    }
  }

  List<Epoch> until(int epochs) {
    resume();
    var history = new ArrayList<Epoch>();
    while (epochsDone < epochs && epochsSinceBest < settings.patience) {
      String title = "epoch " + (epochsDone + 1) + "/" + epochs;
      long start = System.nanoTime();
      var epoch = new Epoch(epochsDone + 1, train(title), validate());
      print(
          String.format(
              Locale.ROOT,
              "%s: %s (%.1f s)",
              title,
              epoch.values(),
              (double) (System.nanoTime() - start) / 1e9));
      finish(epoch);
      history.add(epoch);
    }
    if (epochsDone < epochs) {
      print(
          "stopped early: the best "
              + settings.monitored
              + " was in epoch "
              + (epochsDone - epochsSinceBest));
    }
    return List.copyOf(history);
  }

  private Map<String, Double> train(String title) {
    try (var scores = new Scores(settings);
        var progress =
            new BatchProgress(
                title, data.size(), log, settings.mayUseTerminal && store.rank() == 0)) {
      for (Batch batch : data) {
        long next = data.position().batch();
        long number = next == 0 ? data.size() : next;
        progress.show(number, step(scores, batch, number));
        // After the last batch, the checkpoint waits for the validation.
        if (next > 0 && settings.checkpoints != null && next % settings.batchesPerCheckpoint == 0) {
          requireFiniteWeights();
          save();
        }
      }
      requireFiniteWeights();
      return scores.values();
    }
  }

  /**
   * Always the same pass, so that epochs compare, and a resumed run sees what an unbroken one does.
   */
  private Map<String, Double> validate() {
    DataLoader validation = settings.validation;
    if (validation == null) {
      return Map.of();
    }
    validation.seek(new DataLoader.Position(0, 0, 0));
    Map<String, Double> values = Scores.of(settings, validation);
    double loss = requireNonNull(values.get(Scores.LOSS));
    if (!Double.isFinite(loss)) {
      throw new NonFiniteLossException(
          "The validation loss is " + loss + " in epoch " + (epochsDone + 1),
          settings.trainer.learningRate());
    }
    return values;
  }

  /**
   * A finite loss can have a gradient that is not. Such weights must not replace the last good
   * files.
   */
  private void requireFiniteWeights() {
    weights()
        .forEach(
            (name, values) -> {
              try (var _ = Scope.open()) {
                if (values.isFinite().all().item() == 0) {
                  throw new NonFiniteLossException(
                      "The parameter '"
                          + name
                          + "' is no longer finite in epoch "
                          + (epochsDone + 1),
                      settings.trainer.learningRate());
                }
              }
            });
  }

  /** A part of the block that is never called has no values. */
  private Map<String, NDArray> weights() {
    var weights = new LinkedHashMap<String, NDArray>();
    settings
        .net
        .parameters()
        .forEach(
            (name, parameter) -> {
              if (parameter.hasData()) {
                weights.put(name, parameter.data());
              }
            });
    return weights;
  }

  private double step(Scores scores, Batch batch, long number) {
    Trainer trainer = settings.trainer;
    try (var _ = Scope.open();
        var _ = Autograd.record()) {
      NDArray loss = scores.add(batch);
      double value = ofWholeBatch(loss, batch.size());
      double rate = trainer.learningRate();
      if (!Double.isFinite(value)) {
        throw new NonFiniteLossException(
            "The loss is " + value + " at batch " + number + " of epoch " + (epochsDone + 1), rate);
      }
      trainer.minimize(loss, batch.size());
      record(
          "batch/",
          Map.of(Scores.LOSS, value, "learning_rate", rate),
          epochsDone * (long) data.size() + number);
      return value;
    }
  }

  /**
   * Every rank learns the same loss, or of the same failure, so they all stop or go on together.
   */
  private double ofWholeBatch(NDArray loss, long samples) {
    if (store.size() == 1) {
      return loss.item();
    }
    // Repeated for each sample, it has its weight, and an empty part's NaN is left out.
    return store.gather("a batch's loss", loss.broadcastTo(samples)).stream()
        .flatMapToDouble(each -> DoubleStream.of(each.toDoubleArray()))
        .average()
        .orElseThrow();
  }

  private void finish(Epoch epoch) {
    epochsDone++;
    epochsSinceBest++;
    double score =
        direction
            * requireNonNull(
                (epoch.validation().isEmpty() ? epoch.training() : epoch.validation())
                    .get(settings.monitored));
    if (score < best) {
      best = score;
      epochsSinceBest = 0;
      Optional.ofNullable(settings.checkpoints)
          .ifPresent(
              folder -> store.onFirstRank(() -> NDArrays.save(folder.resolve(BEST), weights())));
    }
    record("training/", epoch.training(), epochsDone);
    record("validation/", epoch.validation(), epochsDone);
    settings.afterEpoch.accept(epoch);
    save();
  }

  private void record(String prefix, Map<String, Double> values, long step) {
    EventFile file = events;
    if (file != null) {
      values.forEach((name, value) -> file.add(prefix + name, value, step));
    }
  }

  private void save() {
    if (settings.checkpoints != null) {
      try (NDArray standing =
          NDArray.of(new double[] {epochsDone, epochsSinceBest, best, monitoredKey()})) {
        checkpoint(standing).save(settings.checkpoints.resolve(LATEST));
      }
    }
  }

  private void resume() {
    Trainer trainer = settings.trainer;
    boolean isAlreadyTraining = trainer.updates() > 0;
    double rate = trainer.baseLearningRate();
    try (NDArray standing = NDArray.of(new double[4])) {
      if (settings.checkpoints != null
          && checkpoint(standing).restoreIfPresent(settings.checkpoints.resolve(LATEST))) {
        double[] values = standing.toDoubleArray();
        epochsDone = (int) values[0];
        if (values[3] == monitoredKey()) {
          epochsSinceBest = (int) values[1];
          best = values[2];
        }
        if (isAlreadyTraining) {
          trainer.setLearningRate(rate); // the program may have changed it since its last fit
        }
        print(
            "resuming from "
                + settings.checkpoints.resolve(LATEST)
                + ", after "
                + epochsDone
                + " epochs and "
                + data.position().batch()
                + " batches");
      }
    }
  }

  /** Tells what the best value is a value of, since one of another quantity cannot be compared. */
  private int monitoredKey() {
    return ((settings.validation == null ? "training/" : "validation/") + settings.monitored)
        .hashCode();
  }

  private Checkpoint checkpoint(NDArray standing) {
    return Checkpoint.of()
        .with("net", settings.net)
        .with("trainer", settings.trainer)
        .with("data", data)
        .with("estimator", standing);
  }

  private void print(String line) {
    log.println(line);
    log.flush();
  }

  @Override
  public void close() {
    if (events != null) {
      events.close();
    }
  }
}
