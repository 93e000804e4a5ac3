package dev.stowage.testkit.suite;

import dev.stowage.spi.PlacementPolicy;
import java.util.List;
import java.util.function.Supplier;

/** Policies as third parties might write them, sorted by whether they keep the contract. */
public final class Suite {
  /** Each breaks the contract in its own way, on some input that a real cluster could present. */
  public static final List<Supplier<PlacementPolicy>> BROKEN =
      List.of(
          ThrowingPolicies.FastDisks::new,
          ThrowingPolicies.SpotBargains::new,
          ThrowingPolicies.CoolInlets::new,
          ThrowingPolicies.SharedLayers::new,
          ThrowingPolicies.TightHugePages::new,
          ThrowingPolicies.AwayFromMaintenance::new,
          ThrowingPolicies.GpuIslands::new,
          ThrowingPolicies.NoisyNeighbours::new,
          ThrowingPolicies.QuietDisks::new,
          ThrowingPolicies.ReclaimSlack::new,
          ThrowingPolicies.BackfillShortJobs::new,
          ThrowingPolicies.LabMachines::new,
          ThrowingPolicies.IdleMemoryCost::new,
          ClusterMistakes.FirstHundred::new,
          ClusterMistakes.PowerFeeds::new,
          ClusterMistakes.ScarceGpus::new,
          ClusterMistakes.LikeSizes::new,
          ClusterMistakes.TypicalGpuJob::new,
          ClusterMistakes.CommonModelsFirst::new,
          MisbehavingPolicies.BridgedPairs::new,
          MisbehavingPolicies.StrongestWish::new,
          MisbehavingPolicies.ComplianceZones::new,
          MisbehavingPolicies.RoomToGrow::new,
          MisbehavingPolicies.OpenMachines::new,
          NondeterministicPolicies.FreshFigures::new,
          NondeterministicPolicies.ScatteredCanaries::new,
          NondeterministicPolicies.PriceList::new,
          NondeterministicPolicies.EvenGpuWear::new,
          NondeterministicPolicies.GangHome::new,
          NondeterministicPolicies.FewDatabases::new,
          NondeterministicPolicies.SaltedTies::new,
          NondeterministicPolicies.RelentingReserve::new,
          DishonestPolicies.PackScavengers::new,
          DishonestPolicies.SpareFpgas::new,
          DishonestPolicies.SystemOnly::new,
          DishonestPolicies.WarmUnlessPulled::new,
          DishonestPolicies.TenantMachines::new,
          DishonestPolicies.PackWhenBusy::new,
          DishonestPolicies.LowCarbon::new,
          LearningMistakes.WantedModels::new,
          LearningMistakes.KeepPortsFree::new,
          LearningMistakes.SpreadThenPack::new,
          LearningMistakes.PopularImages::new,
          LearningMistakes.RoomForGangs::new);

  /** Each looks risky but keeps the contract. */
  public static final List<Supplier<PlacementPolicy>> SOUND =
      List.of(
          SoundPolicies.CheapByLabel::new,
          SoundPolicies.ServiceLevels::new,
          SoundPolicies.SameRepository::new,
          SoundPolicies.IdleCoolAndCheap::new,
          SoundPolicies.PoliteRefusal::new,
          SoundPolicies.SeededLottery::new,
          SoundPolicies.OfferedPairs::new,
          SoundPolicies.MeasuredSlack::new,
          SoundClusterPolicies.RecentMemory::new,
          SoundClusterPolicies.ShortJobsOnSpot::new,
          SoundClusterPolicies.AcrossRacks::new,
          SoundClusterPolicies.PackUnderPressure::new,
          SoundClusterPolicies.TunedToTheMix::new,
          SoundClusterPolicies.HeedSoftTaints::new);

  private Suite() {}
}
