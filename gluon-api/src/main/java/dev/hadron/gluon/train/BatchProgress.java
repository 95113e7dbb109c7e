package dev.hadron.gluon.train;

import java.io.Console;
import java.io.PrintWriter;
import java.util.Locale;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/**
 * Shows one epoch's progress and mean loss: as a bar on a terminal, and otherwise as a line now and
 * then.
 */
final class BatchProgress implements AutoCloseable {
  private static final int BATCHES_PER_LINE = 250;

  private final String title;
  private final long batches;
  private final PrintWriter log;
  private final @Nullable ProgressBar bar;
  private long count;
  private double sum;

  @SuppressWarnings("SystemConsoleNull") // from JDK 25 on, it can be null again
  BatchProgress(String title, long batches, PrintWriter log, boolean mayUseTerminal) {
    this.title = title;
    this.batches = batches;
    this.log = log;
    Console terminal = mayUseTerminal ? System.console() : null;
    bar =
        terminal == null || !terminal.isTerminal()
            ? null
            : new ProgressBarBuilder()
                .setTaskName(title)
                .setInitialMax(batches)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .clearDisplayOnFinish()
                .build();
  }

  void show(long batch, double loss) {
    sum += loss;
    count++;
    if (bar != null) {
      bar.stepTo(batch).setExtraMessage(meanLoss());
    } else if (batch % BATCHES_PER_LINE == 0 && batch < batches) {
      log.println(title + ": batch " + batch + "/" + batches + ", " + meanLoss());
      log.flush();
    }
  }

  private String meanLoss() {
    return String.format(Locale.ROOT, "loss %.4f", sum / (double) count);
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
    }
  }
}
