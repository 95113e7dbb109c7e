package dev.hadron.internal.memory;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A scope, or the root: the leases that it holds, strongly, so that the collector reports their
 * handles. One lock guards all owners, since a lease moves between them.
 */
public final class Owner {
  private static final Object LOCK = new Object();
  private static final Owner ROOT = new Owner(null);

  /** Keeps the leases of a scope whose thread ended without closing it. */
  private static final Set<Owner> OPEN = new HashSet<>(Set.of(ROOT));

  private static final ThreadLocal<Owner> INNERMOST = ThreadLocal.withInitial(() -> ROOT);

  private final @Nullable Owner parent;
  private @Nullable Lease newest;
  private volatile boolean closed;

  private Owner(@Nullable Owner parent) {
    this.parent = parent;
  }

  /** Opens a scope inside this thread's current one. */
  public static Owner open() {
    var scope = new Owner(current());
    synchronized (LOCK) {
      OPEN.add(scope);
    }
    INNERMOST.set(scope);
    return scope;
  }

  /** The innermost scope that is open on this thread, or the root. */
  public static Owner current() {
    return INNERMOST.get().nearestOpen();
  }

  /** Runs {@code maker} so that the arrays that it makes belong to no scope. */
  public static <T> T outsideScopes(Supplier<T> maker) {
    Owner outer = INNERMOST.get();
    INNERMOST.set(ROOT);
    try {
      return maker.get();
    } finally {
      INNERMOST.set(outer);
    }
  }

  /** Closes everything that this scope owns. Any thread may call it, in any order. */
  public void close() {
    List<Lease> leases = new ArrayList<>();
    synchronized (LOCK) {
      closed = true;
      OPEN.remove(this);
      collectInto(leases);
    }
    leases.forEach(Lease::close);
  }

  public boolean owns(Lease lease) {
    return equals(lease.owner);
  }

  boolean isClosed() {
    return closed;
  }

  /** Adds the lease to this owner or, if that has closed meanwhile, to the next one out. */
  void adopt(Lease lease) {
    synchronized (LOCK) {
      Owner owner = nearestOpen();
      lease.owner = owner;
      lease.newer = null;
      lease.older = owner.newest;
      if (owner.newest != null) {
        owner.newest.newer = lease;
      }
      owner.newest = lease;
      lease.listed = true;
    }
  }

  /** Takes the lease off its owner's list, and returns whether it was still on it. */
  static boolean remove(Lease lease) {
    synchronized (LOCK) {
      if (!lease.listed) {
        return false;
      }
      if (lease.newer == null) {
        lease.owner.newest = lease.older;
      } else {
        lease.newer.older = lease.older;
      }
      if (lease.older != null) {
        lease.older.newer = lease.newer;
      }
      lease.older = null;
      lease.newer = null;
      lease.listed = false;
      return true;
    }
  }

  static void moveOut(Lease lease) {
    synchronized (LOCK) {
      Owner parent = lease.owner.parent;
      // A closed owner is about to close the lease, wherever it moves.
      if (parent != null && !lease.owner.closed && remove(lease)) {
        parent.adopt(lease);
      }
    }
  }

  static List<Lease> allLeases() {
    List<Lease> leases = new ArrayList<>();
    synchronized (LOCK) {
      OPEN.forEach(owner -> owner.collectInto(leases));
    }
    return leases;
  }

  private void collectInto(List<Lease> leases) {
    for (Lease lease = newest; lease != null; lease = lease.older) {
      leases.add(lease);
    }
  }

  private Owner nearestOpen() {
    Owner owner = this;
    while (owner.closed && owner.parent != null) {
      owner = owner.parent;
    }
    return owner;
  }
}
