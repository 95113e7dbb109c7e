package dev.hadron.internal.engine;

import dev.hadron.HadronException;
import dev.hadron.TaskFailedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The failures that no caller has been told of yet. */
final class FailureLog {
  /** A program that fails in a loop and never waits must not fill the heap. */
  private static final int LIMIT = 100;

  private final Set<Failure> unreported = new LinkedHashSet<>();
  private long dropped;

  synchronized void add(Failure failure) {
    if (unreported.size() < LIMIT) {
      unreported.add(failure);
    } else {
      dropped++;
    }
  }

  /** Returns the exception for a caller that met the failure in a read. */
  synchronized TaskFailedException report(Failure failure) {
    unreported.remove(failure);
    return failure.toException();
  }

  /** Throws the oldest unreported failure, with the others suppressed, and forgets them all. */
  synchronized void throwUnreported() {
    List<TaskFailedException> all = unreported.stream().map(Failure::toException).toList();
    long more = dropped;
    unreported.clear();
    dropped = 0;
    if (!all.isEmpty()) {
      TaskFailedException oldest = all.getFirst();
      all.stream().skip(1).forEach(oldest::addSuppressed);
      if (more > 0) {
        oldest.addSuppressed(new HadronException(more + " more tasks failed", null));
      }
      throw oldest;
    }
  }
}
