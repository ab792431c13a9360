package provider_test

import (
	"testing"
	"time"
)

func TestAnAdoptedGrantKeepsItsEndAndEachPlanSaysSo(t *testing.T) {
	t.Parallel()
	w := start(t)
	const pair = "~/workspaces/net/consumers/app"
	w.Put(pair+"?expires_at="+time.Now().AddDate(0, 0, 7).Format(time.DateOnly), nil).Want(200)
	m := newModule(t, "terraform", w.Client)
	m.code(grant("a", "net", "app"))
	m.apply(0).says("has an end date", "weir grant net app --for forever")
	m.plan(0).says("has an end date")

	w.Put(pair+"?expires_at=never", nil).Want(200)
	m.plan(0).says("!Warning")
}
