package dev.stowage.workloads.internal.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronFieldsTest {
  private static List<Instant> firstTimes(String schedule) {
    Timetable timetable = new Timetable(schedule, ZoneOffset.UTC);
    return Stream.iterate(Instant.EPOCH, time -> timetable.next(time).orElseThrow())
        .limit(30)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "0 9 * * MON-FRI => 0 9 * * 1-5",
        "0 9 * * sat,Sunday => 0 9 * * 0,6",
        "0 9 * * SAT-SUN => 0 9 * * 0,6",
        "0 9 * * SUN-SAT => 0 9 * * *",
        "0 9 * * sun => 0 9 * * 0",
        "0 9 * * FRI-MON => 0 9 * * 0,1,5,6",
        "0 9 * * Mon-Fri/2 => 0 9 * * 1,3,5",
        "0 9 * * 1-wed,Thurs => 0 9 * * 1-4",
        "0 9 13 * FRI => 0 9 13 * 5",
        "0 0 1 jan,July * => 0 0 1 1,7 *",
        "0 0 1 NOV-FEB * => 0 0 1 1,2,11,12 *",
        "0 0 1 FEB/3 * => 0 0 1 2,5,8,11 *",
        "@hourly => 0 * * * *",
        "@daily => 0 0 * * *",
        "@Midnight => 0 0 * * *",
        "@weekly => 0 0 * * 0",
        "@monthly => 0 0 1 * *",
        "@yearly => 0 0 1 1 *",
        "@annually => 0 0 1 1 *"
      })
  void namesGiveTheTimesOfTheirNumbers(String named, String numbered) {
    assertThat(firstTimes(named)).isEqualTo(firstTimes(numbered));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "@reboot => those with an @ are",
        "@every 5m => those with an @ are",
        "0 9 * * JAN => JAN is no day",
        "0 9 * JU * => JU is no month",
        "0 9 * * MON-9 => 9 is no day",
        "0 9 * * MON#2 => MON#2 is no day"
      })
  void othersAreErrorsThatNameThem(String schedule, String message) {
    assertThatThrownBy(() -> new Timetable(schedule, ZoneOffset.UTC)).hasMessageContaining(message);
  }
}
