package dev.hadron.gluon.data.vision;

/** Prints a line for each tenth of a download, or each 10 MB if its size is not known. */
final class ProgressLines implements NamedDataset.Progress {
  private static final long MEGABYTE = 1_000_000;

  private String last = "";

  @Override
  public synchronized void update(String file, long bytes, long total) {
    String line =
        "Downloading "
            + file
            + ": "
            + (total > 0
                ? bytes * 10 / total * 10 + "% of " + Math.ceilDiv(total, MEGABYTE) + " MB"
                : bytes / (10 * MEGABYTE) * 10 + " MB");
    if (!line.equals(last)) {
      last = line;
      System.out.println(line);
    }
  }
}
