package dev.hadron.internal.memory;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Notes the handles that are made while it is open, to find those that nothing closes. It keeps a
 * collected handle's entry, so its verdict does not depend on when the collector ran.
 */
public final class Ledger {
  private static final List<Ledger> OPEN = new CopyOnWriteArrayList<>();

  private final Set<Lease> unclosed = Collections.synchronizedSet(new LinkedHashSet<>());

  private Ledger() {}

  public static Ledger open() {
    var ledger = new Ledger();
    OPEN.add(ledger);
    return ledger;
  }

  /** Stops, and returns the leases that were neither closed nor in a scope that has closed. */
  public List<Lease> close() {
    OPEN.remove(this);
    return List.copyOf(unclosed).stream().filter(lease -> !lease.owner().isClosed()).toList();
  }

  static void opened(Lease lease) {
    if (!OPEN.isEmpty()) {
      OPEN.forEach(ledger -> ledger.unclosed.add(lease));
    }
  }

  static void closed(Lease lease) {
    if (!OPEN.isEmpty()) {
      OPEN.forEach(ledger -> ledger.unclosed.remove(lease));
    }
  }
}
