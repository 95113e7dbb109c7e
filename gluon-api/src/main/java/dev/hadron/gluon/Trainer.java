package dev.hadron.gluon;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.internal.checkpoint.SavedArrays;
import dev.hadron.gluon.kvstore.KVStore;
import dev.hadron.gluon.optim.Decay;
import dev.hadron.gluon.optim.Optimizer;
import dev.hadron.gluon.optim.Schedule;
import dev.hadron.internal.base.Attribution;
import dev.hadron.internal.base.Site;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.ops.Backward;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Updates parameters from their gradients. A step is one task: if any gradient has failed, it
 * changes no parameter and no optimizer state, and the call throws. Not thread-safe.
 *
 * {@snippet :
 * try (var _ = Scope.open(); var _ = Autograd.record()) {
 *   trainer.minimize(loss.apply(net.apply(x), labels).mean());
 * }
 * }
 *
 * <p>A parameter in half precision is updated through a float32 copy, and the optimizer's state is
 * float32 too.
 */
public final class Trainer implements AutoCloseable {
  private static final String NAME = "Trainer";
  private static final Site SITE = Site.ofBlock(NAME);

  private final List<TrainedParameter> parameters = new ArrayList<>();
  private final Optimizer optimizer;
  private final FusedUpdates work = new FusedUpdates();
  private final LossScale lossScale = new LossScale();

  /** Running statistics too. */
  private final Map<String, Parameter> everyParameter;

  private KVStore store = KVStore.local();
  private Schedule schedule = Decay.none();
  private double maxNorm = Double.POSITIVE_INFINITY;
  private int accumulation = 1;
  private Runnable uncountLastUpdate = () -> {};
  private boolean closed;

  // What a checkpoint holds beside the arrays.
  private double baseRate;
  private double previousRate;
  private double carried = 1;
  private long updates;
  private long accumulatedLosses;

  /**
   * Trains those of the parameters that have gradients, whenever they are not frozen. Shapes may
   * still be deferred.
   */
  public Trainer(Map<String, Parameter> parameters, Optimizer optimizer) {
    var seen = new HashSet<Parameter>();
    parameters.forEach(
        (name, parameter) -> {
          if (!parameter.isState() && seen.add(parameter)) {
            this.parameters.add(new TrainedParameter(name, parameter, optimizer));
          }
        });
    this.optimizer = optimizer;
    everyParameter = new LinkedHashMap<>(parameters);
    setLearningRate(optimizer.learningRate());
    require(
        !seen.isEmpty(),
        "Trainer: needs a trainable parameter, but there is none among %s",
        parameters.keySet());
  }

  /**
   * Trains several blocks together. In a checkpoint, their parameters' names start with their
   * positions.
   */
  public Trainer(List<? extends Block<?, ?>> blocks, Optimizer optimizer) {
    this(parametersOf(blocks), optimizer);
  }

  private static Map<String, Parameter> parametersOf(List<? extends Block<?, ?>> blocks) {
    var all = new LinkedHashMap<String, Parameter>();
    IntStream.range(0, blocks.size())
        .forEach(
            i ->
                blocks
                    .get(i)
                    .parameters()
                    .forEach((name, parameter) -> all.put(i + "." + name, parameter)));
    return all;
  }

  /**
   * Gives some of its parameters an optimizer of their own, such as one with another rate or no
   * decay. Their rate keeps its ratio to the trainer's, so it follows the schedule too. Call it
   * before the first update.
   */
  public void setGroup(Map<String, Parameter> group, Optimizer own) {
    List<TrainedParameter> members =
        parameters.stream().filter(trained -> group.containsValue(trained.parameter)).toList();
    require(
        !members.isEmpty()
            && members.size()
                == group.values().stream()
                    .filter(parameter -> !parameter.isState())
                    .distinct()
                    .count(),
        "setGroup: needs some of this trainer's parameters and no others, but has %s",
        group.keySet());
    require(
        optimizer.learningRate() > 0,
        "setGroup: the trainer's own optimizer must have a learning rate above 0");
    if (updates > 0) {
      throw new IllegalStateException("setGroup: the trainer has already made an update");
    }
    members.forEach(member -> member.optimizer = requireNonNull(own, "optimizer"));
  }

  /**
   * Trains together with the store's other ranks: gives them all rank 0's parameters now and random
   * numbers of their own, and sums their gradients in each step. Call it after the block has been
   * initialized. It waits for the others.
   *
   * @throws dev.hadron.HadronException naming the first parameter in which the ranks' models differ
   */
  public void setStore(KVStore store) {
    requireNonNull(store, "store");
    aside(() -> Sharing.start(store, everyParameter));
    this.store = store;
  }

  /** Returns the store through which it sums gradients, by default one for this process alone. */
  public KVStore store() {
    return store;
  }

  /** Makes the learning rate a function of the number of the update. */
  public void setSchedule(Schedule schedule) {
    this.schedule = requireNonNull(schedule, "schedule");
  }

  /**
   * Scales all gradients down together, where their joint norm is above this. That comes after
   * dividing by the batch size.
   */
  public void setMaxGradientNorm(double norm) {
    maxNorm = Require.positive(NAME, "largest gradient norm", norm);
  }

  /** Makes {@link #minimize} update once for so many losses, with the mean of their gradients. */
  public void setAccumulation(int losses) {
    accumulation = Require.atLeast(NAME, "number of losses", losses, 1);
  }

  /**
   * Differentiates a loss for this trainer's parameters, and updates those that it depends on.
   * Other gradients are left alone. It returns once the gradients are known; the update may still
   * be running.
   *
   * <p>With float16 parameters, the gradients are computed at {@link #lossScale} times their size.
   * A loss whose gradients overflow is passed over, and halves that scale.
   *
   * @param loss a recorded array of rank 0
   * @throws TaskFailedException if the loss or a gradient failed; training can go on
   */
  public void minimize(NDArray loss) {
    minimize(loss, 1);
  }

  /**
   * The same for a mean loss of so many samples, which is how much it weighs beside the other
   * ranks' losses.
   */
  public void minimize(NDArray loss, long samples) {
    require(
        samples >= 0, "minimize: the number of samples cannot be negative, but it is %d", samples);
    require(
        loss.shape().rank() == 0,
        "minimize: the loss must have rank 0, but its shape is %s. Reduce it with mean() or sum().",
        loss.shape());
    List<TrainedParameter> active = active();
    active.forEach(TrainedParameter::forgetGradientUnlessAccumulated);
    double scale = lossScale();
    Backward.toOnly(
        loss,
        scale * Sharing.shareOfSamples(store, samples),
        active.stream().flatMap(TrainedParameter::weightAndCopies).toList());
    var _ = combineGradients(samples);
    List<TrainedParameter> fresh = fresh();
    zeroingOnFailure(
        () -> {
          if (hasFloat16() && !lossScale.accept(work.areFinite(fresh))) {
            fresh.forEach(TrainedParameter::zeroGradient);
          } else if (accumulation == 1 && accumulatedLosses == 0) {
            update(fresh, 1, 1 / scale, false);
          } else {
            accumulate(fresh, 1 / scale);
          }
        });
  }

  /**
   * Updates the parameters whose gradients have been stored since the last update, dividing those
   * by {@code batchSize}. Use it after {@link NDArray#backward} on a loss that is summed over a
   * batch. With several ranks, each gives the size of its own part.
   *
   * @throws TaskFailedException if a gradient failed; training can go on
   */
  public void step(long batchSize) {
    if (accumulation > 1) {
      throw new IllegalStateException(
          "step: setAccumulation is for minimize. With step, accumulate by GradientMode.ADD.");
    }
    require(batchSize >= 0, "step: the batch size must be positive, but it is %d", batchSize);
    double scale = 1 / Require.positive("step", "batch size", (double) combineGradients(batchSize));
    List<TrainedParameter> fresh = fresh();
    zeroingOnFailure(() -> update(fresh, scale, 1, false));
  }

  /** Sets the gradients to zero, as {@link GradientMode#ADD} needs after each update. */
  public void zeroGradients() {
    aside(() -> active().forEach(TrainedParameter::zeroGradient));
  }

  /** Returns the learning rate of the next update. */
  public double learningRate() {
    return rateAt(updates + 1);
  }

  /** Returns the rate that was last set, before any schedule. */
  public double baseLearningRate() {
    return baseRate;
  }

  /**
   * Sets the learning rate of the steps to come, or with a schedule the rate that it starts from.
   */
  public void setLearningRate(double rate) {
    baseRate = Require.atLeast(NAME, "learning rate", rate, 0);
  }

  /** Returns how many updates it has made. */
  public long updates() {
    return updates;
  }

  /**
   * Returns what {@link #minimize} multiplies the next loss by: a power of two with float16
   * parameters, and otherwise 1.
   */
  public double lossScale() {
    return hasFloat16() ? lossScale.value : 1;
  }

  /** Releases the optimizer's state. The parameters stay. */
  @Override
  public void close() {
    closed = true;
    work.close();
    parameters.forEach(TrainedParameter::close);
  }

  /** Returns the samples of all ranks together. */
  private long combineGradients(long samples) {
    active();
    long[] total = {samples};
    if (store.size() > 1
        || parameters.stream().anyMatch(trained -> trained.parameter.replicas.exist())) {
      zeroingOnFailure(() -> total[0] = Sharing.combine(store, parameters, samples));
    }
    return total[0];
  }

  private double rateAt(long update) {
    return Require.atLeast(NAME, "schedule's rate", schedule.rate(baseRate, update), 0);
  }

  private boolean hasFloat16() {
    return parameters.stream()
        .anyMatch(
            trained ->
                trained.parameter.dtype() == DType.FLOAT16 && trained.parameter.isTrainable());
  }

  private List<TrainedParameter> active() {
    if (closed) {
      throw new IllegalStateException("the trainer has been closed");
    }
    return parameters.stream().filter(TrainedParameter::isActive).toList();
  }

  private List<TrainedParameter> fresh() {
    List<TrainedParameter> fresh =
        active().stream().filter(TrainedParameter::hasFreshGradient).toList();
    if (fresh.isEmpty()) {
      throw new IllegalStateException(
          "Trainer: none of its parameters has a new gradient. Compute the loss from them inside"
              + " Autograd.record(), and before step, call backward().");
    }
    return fresh;
  }

  private void zeroingOnFailure(Runnable step) {
    try {
      aside(step);
    } catch (TaskFailedException e) {
      zeroGradients();
      throw e;
    }
  }

  private static void aside(Runnable work) {
    try (var _ = Scope.open()) {
      Attribution caller = Attribution.current();
      caller.at(
          caller.site().resolve(SITE),
          () ->
              Modes.current()
                  .aside(
                      () -> {
                        work.run();
                        return work;
                      }));
    }
  }

  private void accumulate(List<TrainedParameter> fresh, double unscale) {
    work.accumulate(fresh, unscale);
    fresh.forEach(TrainedParameter::noteAccumulated);
    if (++accumulatedLosses >= accumulation) {
      update(
          active().stream().filter(TrainedParameter::hasAccumulated).toList(),
          1.0 / (double) accumulatedLosses,
          1,
          true);
      parameters.forEach(TrainedParameter::clearAccumulated);
      accumulatedLosses = 0;
    }
  }

  private void update(
      List<TrainedParameter> due, double gradientScale, double unscale, boolean takesAccumulated) {
    throwIfLastUpdateFailed();
    double rate = rateAt(updates + 1);
    double before = updates == 0 ? rateAt(0) : previousRate;
    double carriedBefore = carried;
    double carriedAfter = carried;
    var targets = new ArrayList<FusedUpdates.Target>();
    DoubleStream.Builder numbers = DoubleStream.builder();
    for (TrainedParameter trained : due) {
      trained.prepare();
      double ratio =
          trained.parameter.rateScale()
              * (trained.optimizer.equals(optimizer)
                  ? 1
                  : trained.optimizer.learningRate() / optimizer.learningRate());
      Optimizer.Coefficients coefficients =
          trained.optimizer.coefficients(
              new Clock(rate * ratio, before * ratio, trained.updates + 1, carriedAfter));
      carriedAfter = coefficients.carried();
      coefficients.values().forEach(numbers::add);
      targets.add(
          new FusedUpdates.Target(
              trained,
              trained.optimizer,
              coefficients.values().size(),
              trained.parameter.decayScale()));
    }
    work.update(
        targets, numbers.build().toArray(), gradientScale, unscale, takesAccumulated, maxNorm);
    // Counted now, since the update stays queued even if the wait below is interrupted.
    count(due, 1);
    previousRate = rate;
    carried = carriedAfter;
    uncountLastUpdate =
        () -> {
          work.forgetLastUpdate();
          count(due, -1);
          previousRate = before;
          carried = carriedBefore;
        };
    due.forEach(TrainedParameter::markGradientUsed);
    due.forEach(TrainedParameter::markWeightWritten);
    try {
      due.forEach(TrainedParameter::awaitGradient);
    } catch (TaskFailedException e) {
      uncountLastUpdate.run();
      throw e;
    }
    Sharing.keepRunningSumsOnce(store, due);
  }

  /** Throws once, since whoever trains on after that has chosen to. */
  private void throwIfLastUpdateFailed() {
    try {
      work.awaitLastUpdate()
          .ifPresent(
              skipped -> {
                uncountLastUpdate.run();
                throw skipped;
              });
    } catch (TaskFailedException e) {
      work.forgetLastUpdate();
      throw e;
    }
  }

  private void count(List<TrainedParameter> due, int change) {
    updates += change;
    due.forEach(trained -> trained.updates += change);
  }

  /** Returns its arrays for a checkpoint. */
  Map<String, NDArray> save() {
    active();
    // A hook must be able to save after an interrupted step, or one that the shutdown skipped.
    work.awaitLastUpdate().ifPresent(_ -> uncountLastUpdate.run());
    var arrays = new LinkedHashMap<String, NDArray>();
    arrays.put(
        "rates",
        NDArray.of(
            new double[] {
              baseRate, previousRate, carried, lossScale.value, optimizer.learningRate()
            }));
    arrays.put("counts", NDArray.of(new long[] {updates, accumulatedLosses, lossScale.goodSteps}));
    parameters.forEach(trained -> arrays.putAll(SavedArrays.within(trained.name, trained.save())));
    return arrays;
  }

  /** Checks what {@link #save} gave, and returns what takes it over. */
  Runnable prepareToRestore(SavedArrays saved) {
    active();
    Optional<double[]> rates = saved.take("rates", Shape.of(5)).map(NDArray::toDoubleArray);
    Optional<long[]> counts = saved.take("counts", Shape.of(3)).map(NDArray::toLongArray);
    rates.ifPresent(
        found ->
            saved.check(
                DoubleStream.of(found[0], found[1], found[4])
                        .allMatch(x -> Double.isFinite(x) && x >= 0)
                    && LossScale.canBe(found[3]),
                "has impossible rates: " + Arrays.toString(found)));
    counts.ifPresent(saved::checkCounts);
    List<Runnable> each =
        parameters.stream()
            .map(trained -> trained.prepareToRestore(saved.part(trained.name)))
            .toList();
    return () -> {
      work.forgetLastUpdate();
      each.forEach(Runnable::run);
      // An optimizer that is built with another rate, as after a divergence, changes the rate in
      // proportion.
      double built = rates.orElseThrow()[4];
      baseRate =
          built == optimizer.learningRate()
              ? rates.orElseThrow()[0]
              : optimizer.learningRate() * (built == 0 ? 1 : rates.orElseThrow()[0] / built);
      previousRate = rates.orElseThrow()[1];
      carried = rates.orElseThrow()[2];
      lossScale.value = rates.orElseThrow()[3];
      updates = counts.orElseThrow()[0];
      accumulatedLosses = counts.orElseThrow()[1];
      lossScale.goodSteps = counts.orElseThrow()[2];
    };
  }

  private record Clock(double rate, double previousRate, long update, double carried)
      implements Optimizer.Clock {}
}
