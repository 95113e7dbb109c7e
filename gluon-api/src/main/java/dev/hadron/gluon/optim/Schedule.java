package dev.hadron.gluon.optim;

/**
 * The learning rate as a function of the number of the update. {@link Decay} has the usual ones.
 */
@FunctionalInterface
public interface Schedule {
  /**
   * Returns the rate.
   *
   * @param base the trainer's learning rate
   * @param update counted from 1
   */
  double rate(double base, long update);
}
