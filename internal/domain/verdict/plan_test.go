package verdict_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/terraform/tfplan"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// resource is one of a plan's resource_changes, with ' for ".
func resource(kind, actions, before, after, unknown string) string {
	return `{'address':'` + kind + `.x','mode':'managed','type':'` + kind + `','change':{'actions':[` + actions + `],'before':` + before +
		`,'after':` + after + `,'after_unknown':{` + unknown + `}}}`
}

func settings(id, before, after, unknown string) string {
	return resource("tfe_workspace_settings", "'update'", `{'workspace_id':'`+id+`',`+before+`}`, `{'workspace_id':'`+id+`',`+after+`}`, unknown)
}

func workspace(before, after string) string {
	return resource("tfe_workspace", "'update'", `{`+before+`}`, `{`+after+`}`, "")
}

func parse(t *testing.T, rest string, resources ...string) *tfplan.Digest {
	t.Helper()
	text := `{'format_version':'1.2','resource_changes':[` + strings.Join(resources, ",") + `]` + rest + `}`
	plan, err := tfplan.Parse(strings.NewReader(strings.ReplaceAll(text, "'", `"`)))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestPlan(t *testing.T) {
	type list = []string
	const (
		ids, both   = `'remote_state_consumer_ids':`, `'remote_state_consumer_ids':['ws-app','ws-db']`
		global, off = `'global_remote_state':true`, `'global_remote_state':false,`
		lookup      = `{'mode':'data','type':'tfe_workspace','change':{'actions':['read']}}`
	)
	var (
		creation   = resource("tfe_workspace", "'create'", "null", `{'name':'cache'}`, "'id':true")
		oneUnknown = settings("ws-net", both, ids+`['ws-db',null]`, ids+`[false,true]`)
		trim       = settings("ws-net", both, ids+`['ws-db']`, "")
		destroy    = func(name string) string {
			return resource("tfe_workspace", "'delete'", `{'id':'ws-`+name+`'}`, "null", "")
		}
		rename    = workspace(`'id':'ws-net','name':'net'`, `'id':'ws-net','name':'vpc'`)
		cutApp    = list{"error reader_cut_off net>app"}
		cutBoth   = list{"error reader_cut_off net>app", "error reader_cut_off net>db"}
		mayCutApp = list{"warning reader_cut_off net>app"}
		isGlobal  = func(b *tt.Builder) { b.Add("net", tt.Global) }
	)
	for name, c := range map[string]struct {
		edit             func(*tt.Builder)
		plan, code, want list
	}{
		"nothing":                   {},
		"the same list, reordered":  {nil, list{settings("ws-net", both, ids+`['ws-db','ws-app']`, "")}, nil, nil},
		"a trimmed list":            {nil, list{trim}, nil, cutApp},
		"trimming a non-reader":     {nil, list{settings("ws-vault", ids+`['ws-db']`, ids+`[]`, "")}, nil, nil},
		"trimming a local reader":   {func(b *tt.Builder) { b.Add("app", tt.Local) }, list{trim}, nil, mayCutApp},
		"trimming the uninspected":  {func(b *tt.Builder) { b.Add("x", tt.ReadsUnknown).Grant("net", "x") }, list{settings("ws-net", ids+`['ws-x']`, both, "")}, nil, list{"warning reader_cut_off net>"}},
		"global off":                {isGlobal, list{workspace(`'id':'ws-net',`+global, `'id':'ws-net',`+off+ids+`[]`)}, nil, cutBoth},
		"global off, with a list":   {isGlobal, list{settings("ws-net", global, off+both, "")}, nil, nil},
		"global to project":         {func(b *tt.Builder) { b.Add("net", tt.Global).Add("app", tt.InProject("x")) }, list{settings("ws-net", global, off+`'project_remote_state':true`, "")}, nil, cutApp},
		"settings have a last word": {isGlobal, list{settings("ws-net", global, off+both, ""), workspace(`'id':'ws-net',`+global, `'id':'ws-net',`+off+ids+`[]`)}, nil, nil},
		"settings destroyed":        {isGlobal, list{resource("tfe_workspace_settings", "'delete'", `{'workspace_id':'ws-net'}`, "null", "")}, nil, cutBoth},
		"settings forgotten":        {isGlobal, list{resource("tfe_workspace_settings", "'forget'", `{'workspace_id':'ws-net'}`, "null", "")}, nil, nil},
		"new settings with no flag": {isGlobal, list{resource("tfe_workspace_settings", "'create'", "null", `{'workspace_id':'ws-net',`+ids+`[]}`, "'global_remote_state':true")}, nil, nil},

		"an unknown id is a new workspace": {nil, list{oneUnknown, creation}, nil, cutApp},
		"an unknown id is looked up late":  {nil, list{oneUnknown, creation, lookup}, nil, mayCutApp},
		"an unknown id is unexplained":     {nil, list{oneUnknown}, nil, mayCutApp},
		"the whole list is unknown":        {nil, list{settings("ws-net", both, `'a':1`, ids+"true"), creation}, nil, append(mayCutApp, "warning reader_cut_off net>db")},
		"a workspace that Weir lacks":      {nil, list{settings("ws-other", both, ids+`[]`, "")}, nil, list{"warning unresolved >"}},

		"a producer destroyed":       {nil, list{destroy("net")}, nil, cutBoth},
		"and one of its readers":     {nil, list{destroy("net"), destroy("db")}, nil, cutApp},
		"a producer replaced":        {nil, list{resource("tfe_workspace", "'delete','create'", `{'id':'ws-net'}`, `{'name':'net'}`, "")}, nil, cutBoth},
		"a producer renamed":         {nil, list{rename}, list{"app: net.vpc"}, cutBoth},
		"and one reader follows":     {nil, list{rename}, list{"db: vpc.vpc, output url"}, append(cutApp, "warning apply_order net>db")},
		"a reader leaves a project":  {func(b *tt.Builder) { b.Add("net", tt.ProjectShared) }, list{workspace(`'id':'ws-app','project_id':'prj-a'`, `'id':'ws-app','project_id':'prj-b'`)}, nil, cutApp},
		"the reader's code is there": {nil, list{trim}, list{"app: net.vpc"}, cutApp},
		"and no longer reads":        {nil, list{trim}, list{"app:"}, list{"warning apply_order net>app"}},

		"granting a new read":   {nil, list{settings("ws-vault", ids+`[]`, ids+`['ws-app']`, "")}, list{"app: vault"}, list{"warning apply_order vault>app"}},
		"creating its producer": {nil, list{creation}, list{"app: cache"}, list{"warning apply_order cache>app"}},
		"a forbidden grant":     {nil, list{settings("ws-vault", ids+`[]`, ids+`['ws-sandbox']`, "")}, nil, list{"error forbidden vault>sandbox"}},
		"forbidden sharing":     {nil, list{settings("ws-vault", ids+`[]`, global, "")}, nil, list{"error forbidden vault>sandbox"}},
		"keeping such a grant":  {func(b *tt.Builder) { b.Grant("vault", "sandbox") }, list{settings("ws-vault", ids+`[]`, ids+`['ws-sandbox']`, "")}, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			b := estate()
			if c.edit != nil {
				c.edit(b)
			}
			want(t, judge(t, b, verdict.Case{Scans: code(c.code...), Plan: parse(t, "", c.plan...)}), c.want...)
		})
	}
}

func TestWhatSettingsLeaveOutIsToldFromWhatTheyCompute(t *testing.T) {
	const unknown = `'global_remote_state':true,'project_remote_state':true,'remote_state_consumer_ids':true`
	created := resource("tfe_workspace_settings", "'create'", "null", `{'workspace_id':'ws-net','execution_mode':'agent'}`, unknown)
	configured := func(expressions string) string {
		return `,'configuration':{'root_module':{'module_calls':{'m':{'module':{'resources':[` +
			`{'address':'tfe_workspace_settings.x','type':'tfe_workspace_settings','expressions':{'execution_mode':{}` + expressions + `}}]}}}}}`
	}
	inModule := func(change string) string {
		return strings.Replace(change, "'address':'", "'address':'module.m[0].", 1)
	}
	cutBoth, mayCutBoth := []string{"error reader_cut_off net>app", "error reader_cut_off net>db"}, []string{"warning reader_cut_off net>app", "warning reader_cut_off net>db"}
	want(t, judge(t, estate(), verdict.Case{Plan: parse(t, configured(""), inModule(created))}), cutBoth...)
	want(t, judge(t, estate(), verdict.Case{Plan: parse(t, configured(",'remote_state_consumer_ids':{}"), inModule(created))}), mayCutBoth...)
	// A create leaves the flags alone, and an update turns them off.
	global := estate().Add("net", tt.Global)
	want(t, judge(t, global, verdict.Case{Plan: parse(t, configured(""), inModule(created))}))
	want(t, judge(t, global, verdict.Case{Plan: parse(t, configured(""), inModule(settings("ws-net", `'global_remote_state':true`, `'a':1`, unknown)))}), cutBoth...)
}

func TestSettingsThatAreRenamedWithNoMovedBlock(t *testing.T) {
	const list = `{'workspace_id':'ws-net','remote_state_consumer_ids':['ws-app','ws-db']}`
	renamed := strings.Replace(resource("tfe_workspace_settings", "'create'", "null", list, ""), ".x'", ".y'", 1)
	v := judge(t, estate(), verdict.Case{Plan: parse(t, "", resource("tfe_workspace_settings", "'delete'", list, "null", ""), renamed)})
	want(t, v, "error reader_cut_off net>app", "error reader_cut_off net>db")
	says(t, v.Problems[0].Fix, "Add a moved block from tfe_workspace_settings.x")
	want(t, judge(t, estate(), verdict.Case{Plan: parse(t, "", resource("tfe_workspace_settings", "'delete','create'", list, list, ""))}))
}

func TestARenameTogetherWithItsReadersPasses(t *testing.T) {
	plan := parse(t, "", workspace(`'id':'ws-net','name':'net'`, `'id':'ws-net','name':'core'`))
	scans := code("core: output vpc, output gateway, output spare", "app: core.vpc, core.gateway", "db: core.vpc, output url")
	want(t, judge(t, estate(), verdict.Case{Plan: plan, Scans: scans}), "warning apply_order net>app", "warning apply_order net>db")
}

func TestOutputsThatAPlanRemoves(t *testing.T) {
	plan := parse(t, `,'output_changes':{'gateway':{'actions':['delete'],'before':'x'},'vpc':{'actions':['update']}}`)
	v := judge(t, estate(), verdict.Case{Plan: plan})
	want(t, v)
	says(t, strings.Join(v.Notes, " "), "--workspace")
	plan.Workspace = "net"
	want(t, judge(t, estate(), verdict.Case{Plan: plan}), "error output_in_use net>app.gateway")
}
