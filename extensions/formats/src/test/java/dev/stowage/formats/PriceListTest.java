package dev.stowage.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Vendors' price lists. The headers are theirs, and the figures are made up. */
class PriceListTest {
  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  private List<MachineType> read(String text) throws IOException {
    return MachineFile.readTypes(Files.writeString(folder.resolve("in"), text), warnings::add);
  }

  @Test
  void theApiNameIsTheTypeAndRowsWithNoPriceAreLeftOutInOneWarning() throws IOException {
    List<MachineType> types =
        read(
            """
            Name,API Name,Instance Memory,vCPUs,GPUs,GPU model,Linux On Demand cost
            Large,a.large,8.0 GiB,2 vCPUs,0,None,$0.05 hourly
            Metal,a.metal,"1,024.0 GiB",shared,0,None,unavailable
            Old,a.old,1 GiB,1 vCPUs,0,None,N/A
            New,a.new,1 GiB,1 vCPUs,0,None,
            """);
    assertThat(types)
        .extracting(MachineType::model)
        .containsExactly(
            MachineType.of(Machine.of("a.large", Resources.ofUnits(2, 8192)), 0.05).model());
    assertThat(types.get(0).pricePerHour()).isEqualTo(0.05);
    assertThat(warnings)
        .filteredOn(each -> each.contains("price"))
        .singleElement()
        .asString()
        .endsWith("left out 3 rows with no price: a.metal, a.old, a.new");
  }

  @Test
  void aTypeThatIsListedForEachZoneCountsOnceUnlessItsPriceDiffers() throws IOException {
    String list =
        """
        InstanceType,AcceleratorName,AcceleratorCount,vCPUs,MemoryGiB,Price,SpotPrice,Region,AvailabilityZone
        g.large,T4,1.0,4.0,16.0,0.5,0.2,east,east-a
        g.large,T4,1.0,4.0,16.0,0.5,0.1,east,east-b
        """;
    assertThat(read(list))
        .singleElement()
        .satisfies(type -> assertThat(type.model().capacity().get(Resources.GPU)).isEqualTo(1000));
    assertThatThrownBy(() -> read(list + "g.large,T4,1.0,4.0,16.0,0.6,0.1,west,west-a"))
        .hasMessageContaining(
            "line 4: InstanceType 'g.large' is already on line 2, with another Price");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "Price => 0.05",
        "Price => USD 0.05 / hour",
        "Price => 0.05 EUR per hour",
        "Price => $36.50 monthly",
        "Cost => $1.20/day",
        "Price ($/month) => 36.5",
        "$/hr => 0.05",
        "cost_per_hr => $0.05",
        "PricePerUnit => 0.05",
        "On-Demand hourly rate => $0.05",
        "Spot price => 0.05",
        "SpotPrice,Price => 0.01,0.05",
        "On Demand,Spot => $0.05,$0.01",
        "Price monthly,Price hourly => 30,0.05",
        "Linux Reserved cost,Windows On Demand cost,Linux On Demand cost,Linux SQL Web On Demand cost => 1,2,0.05,3"
      })
  void thePriceIsTheOneOnDemandForAnHour(String headers, String cells) throws IOException {
    assertThat(read("Type,vCPUs,MemoryGiB," + headers + "\na,1,1," + cells).get(0).pricePerHour())
        .isEqualTo(0.05);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Linux cost,Windows cost",
        "Spot price,Reserved price",
        "Price,Cost",
        "Price east,Price west",
        "Hourly price per year,Note",
        "Price per GB,Note"
      })
  void whereThatIsNotPlainItAsks(String headers) {
    assertThatThrownBy(() -> read("Type,vCPUs,MemoryGiB," + headers + "\na,1,1,1,2"))
        .hasMessageContainingAll(
            "which column is the price",
            "'" + headers.split(",", -1)[0] + "'",
            "machine-types.price=HEADER");
  }

  @Test
  void aPriceWithNoPeriodIsForAnHourWithAWarning() throws IOException {
    read("Plan,vCPUs,MemoryGiB,Price\na,1,1,$24\nb,1,1,$48");
    assertThat(warnings).singleElement().asString().contains("Price '$24' names no period");
  }

  @Test
  void anUnknownPeriodOrASecondCurrencyIsAnError() {
    assertThatThrownBy(
            () -> read("Type,vCPUs,MemoryGiB,Price\na,1,1,$1 per core\nb,1,1,1 USD\nc,1,1,1 EUR"))
        .hasMessageContainingAll(
            "line 2: Price '$1 per core' has the unknown unit 'core'",
            "line 4: Price '1 EUR' is in another currency");
  }
}
