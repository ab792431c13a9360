package organization_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/selector"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// afterRename has kafka renamed to streams, while app still reads the old name.
func afterRename() *organization.View {
	estate := tt.New().Grant("kafka", "app").Read("kafka", "app").Read("app", "web").Add("db").Dangling("mysql", "db")
	return &organization.View{Graph: estate.Add("kafka", tt.RenamedTo("streams")).Graph()}
}

func TestAFormerNameHasOneMeaningInEveryQuestion(t *testing.T) {
	t.Parallel()
	view := afterRename()
	for query, want := range map[string]string{
		"kafka": "streams", "name:KAFKA,db": "db streams", "-name:kafka,db": "app web", "around:kafka@1": "app streams",
		"impact:kafka": "app streams web", "upstream:web": "app streams web",
	} {
		picked, err := view.Select(query, nil)
		if got := strings.Join(tt.Names(picked), " "); got != want || err != nil {
			t.Errorf("%s picks %q (%v), want %q", query, got, err, want)
		}
	}
}

func TestAWriteRefusesAFormerName(t *testing.T) {
	t.Parallel()
	view := afterRename()
	for _, query := range []string{"name:kafka,db", "name:* -name:kafka", "downstream:kafka"} {
		_, planned := plan.Build(view.Graph, plan.Intent{Intent: plan.IntentNarrow, Producers: query}, view.Policy)
		_, selected := view.SelectToChange(query)
		for _, err := range []error{planned, selected} {
			if err == nil || !strings.Contains(err.Error(), "kafka has been renamed to streams") {
				t.Errorf("%s: %v", query, err)
			}
		}
	}
}

func TestARenamedProducerStillComesBeforeItsReaders(t *testing.T) {
	t.Parallel()
	view := afterRename()
	order := view.Order(view.Workspaces(), false)
	var waves []string
	for _, wave := range order.Waves {
		waves = append(waves, strings.Join(tt.Names(wave), " "))
	}
	const note = "streams is still read by a former name in 1 workspace, whose runs fail until the name is corrected."
	if !slices.Equal(waves, []string{"db streams", "app", "web"}) || !slices.Contains(order.Notes, note) {
		t.Errorf("waves %q, notes %q", waves, order.Notes)
	}
}

func TestAMissingNameFindsItsReaders(t *testing.T) {
	t.Parallel()
	for query, want := range map[string][]string{"mysq": {"db"}, "postgres": nil, "-name:db": nil} {
		parsed, _ := selector.Parse(query)
		if got := tt.Names(parsed.ReadersOfMissing(afterRename().Graph)); !slices.Equal(got, want) {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}
}
