package dev.hadron.gluon.internal;

/** Checks a setting where it is set, and returns it. NaN and the infinities never pass. */
public final class Require {
  private Require() {}

  public static int atLeast(String owner, String setting, int value, int least) {
    check(value >= least, owner, setting, "at least " + least, value);
    return value;
  }

  public static double atLeast(String owner, String setting, double value, int least) {
    check(
        value >= least && Double.isFinite(value),
        owner,
        setting,
        "finite and at least " + least,
        value);
    return value;
  }

  public static double positive(String owner, String setting, double value) {
    check(value > 0 && Double.isFinite(value), owner, setting, "finite and above 0", value);
    return value;
  }

  public static double fraction(String owner, String setting, double value) {
    check(value >= 0 && value < 1, owner, setting, "at least 0 and below 1", value);
    return value;
  }

  private static void check(
      boolean holds, String owner, String setting, String rule, Number value) {
    if (!holds) {
      throw new IllegalArgumentException(
          owner + ": the " + setting + " must be " + rule + ", but it is " + value);
    }
  }
}
