package dev.stowage.scheduler.internal.persistence;

import static java.util.Comparator.comparing;

import dev.stowage.scheduler.Note;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.scheduler.internal.records.SavedRecords;
import dev.stowage.scheduler.internal.records.SchedulerRecords;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What controllers keep with the scheduler. */
public final class Notes {
  private final DirtyRecords records;
  private final Map<String, Note> notes = new HashMap<>();

  public Notes(DirtyRecords records, @Nullable SavedRecords saved) {
    this.records = records;
    if (saved != null) {
      saved
          .of(SchedulerRecords.KeptNote.class)
          .forEach(kept -> notes.put(kept.name(), kept.note()));
    }
  }

  public void put(Note note) {
    notes.put(note.key(), note);
    if (records.isTracking()) {
      records.put(new SchedulerRecords.KeptNote(note));
    }
  }

  public void remove(String key) {
    if (notes.remove(key) != null) {
      records.delete(SchedulerRecords.KeptNote.class, key);
    }
  }

  public List<Note> under(String prefix) {
    return notes.values().stream()
        .filter(note -> note.key().startsWith(prefix))
        .sorted(comparing(Note::key))
        .toList();
  }
}
