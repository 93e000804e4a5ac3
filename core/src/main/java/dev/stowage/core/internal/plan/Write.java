package dev.stowage.core.internal.plan;

import dev.stowage.core.Change;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.internal.ledger.ContainerRecord;
import dev.stowage.core.internal.ledger.Ledger;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One write to the ledger: what a journal stores, a listener hears of, and a rollback reverses. */
sealed interface Write {
  void undo(Ledger ledger);

  Change asChange();

  record OfContainer(String name, @Nullable ContainerRecord was, @Nullable ContainerRecord now)
      implements Write, Change.OfContainer {
    @Override
    public void undo(Ledger ledger) {
      ledger.putContainer(name, was);
    }

    @Override
    public Change asChange() {
      return this;
    }

    @Override
    public Optional<Container> before() {
      return Optional.ofNullable(was);
    }

    @Override
    public Optional<Container> after() {
      return Optional.ofNullable(now);
    }
  }

  record OfMachine(String id, @Nullable Machine was, @Nullable Machine now)
      implements Write, Change.OfMachine {
    @Override
    public void undo(Ledger ledger) {
      ledger.putMachine(id, was);
    }

    @Override
    public Change asChange() {
      return this;
    }

    @Override
    public Optional<Machine> before() {
      return Optional.ofNullable(was);
    }

    @Override
    public Optional<Machine> after() {
      return Optional.ofNullable(now);
    }
  }
}
