tile_add_unit_test(SearchTests
  CandidatesTest.cpp
  SearchTest.cpp

  USES
  TilePlan
)
