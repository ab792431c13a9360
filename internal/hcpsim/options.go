package hcpsim

import "time"

// Options say how the server behaves. The zero value is a well-behaved HCP Terraform with no limit and no latency.
// Most fields are switches for points that the API's documentation leaves open.
type Options struct {
	// Latency is added to every reply, half before the request takes effect and half after.
	Latency time.Duration
	// RateLimit is the requests per second allowed to each user. Zero means no limit and no rate headers.
	RateLimit int
	// Window is the algorithm that enforces RateLimit.
	Window Window
	// RetryAfter adds that header to a 429.
	RetryAfter bool
	// SeparateTeamLimits gives each token of a team an allowance of its own.
	SeparateTeamLimits bool

	// Product is the server that is imitated.
	Product Product
	// SecondaryHost is named in identity tokens and in the requests of run tasks, as Terraform Enterprise can do. Nothing serves it.
	SecondaryHost string
	// APIVersion is the TFP-API-Version header; 2.6 by default.
	APIVersion string
	// PingStatus answers a ping; 204 by default.
	PingStatus int
	// RejectLargePages answers 400 to a page size over 100 instead of clamping it.
	RejectLargePages bool
	// SparseFields honours fields[workspaces] instead of ignoring it.
	SparseFields bool
	// EditsMoveUpdatedAt makes a change of consumers or tags move the workspace's updated-at.
	EditsMoveUpdatedAt bool
	// RejectIncludes are include values that get a 400, such as "current_run".
	RejectIncludes []string

	// NoProjects removes projects: their endpoints, relationship, include and sharing mode.
	NoProjects bool
	// NoProjectSharing removes the project-remote-state attribute.
	NoProjectSharing bool
	// NoTagBindings rejects the tag include and answers 404 on the endpoints for bindings.
	NoTagBindings bool
	// NoConsumers answers 404 on the consumer endpoint. Except on OTF, every state is then shared globally.
	NoConsumers bool
	// NoAllVars answers 404 on the route that lists a workspace's variables together with those of its sets.
	NoAllVars bool
	// NoExplorer makes can-view-explorer false even for an owner.
	NoExplorer bool

	// IgnoreOnlyConfigured disregards show_only_configured, so a broadly shared producer lists everyone.
	IgnoreOnlyConfigured bool
	// IgnoreOnlyConfiguredInProject disregards it under project sharing only.
	IgnoreOnlyConfiguredInProject bool
	// ConsumerPaging is how a consumer list is split into pages.
	ConsumerPaging Paging
	// ForgetDormant empties the consumer list when broad sharing ends, instead of putting it back in force.
	ForgetDormant bool
	// BothFlagsStatus answers an update that would share with both project and organization; 422 by default.
	BothFlagsStatus int
	// BroadWriteStatus answers a consumer write under broad sharing; 422 by default.
	BroadWriteStatus int
	// EmptyListStatus answers a consumer write with no items; 422 by default, and 204 accepts it.
	EmptyListStatus int
	// SelfConsumerStatus answers a write that names the producer itself; 422 by default, and 204 skips the item.
	SelfConsumerStatus int
	// UnknownConsumerStatus is the same for an unknown or unreadable consumer; 404 by default.
	UnknownConsumerStatus int
	// ForeignConsumerStatus is the same for a consumer in another organization; 422 by default.
	ForeignConsumerStatus int
	// PartialBatches carries out the items of an add or remove that come before the refused one.
	PartialBatches bool
	// AlwaysCanUpdate reports can-update to tokens that may not change sharing.
	AlwaysCanUpdate bool

	// FoldTagCase makes tag filters ignore letter case.
	FoldTagCase bool
	// FlatTagCap is the most flat tags that a workspace may be given; zero means no cap.
	FlatTagCap int
	// MirrorTags also shows each flat tag as a key-only binding, and each key-only binding as a flat tag.
	MirrorTags bool
	// SearchFlatTagsOnly keeps search[tags] from matching the keys of bindings.
	SearchFlatTagsOnly bool

	// Download is the form of state download URLs.
	Download Download
	// BlobURL is the base URL at which Server.Blobs is served; the server's own address by default.
	BlobURL string
	// NoListedSummary leaves the resource summary out of state versions that are included with workspaces.
	NoListedSummary bool
	// UnprocessedSummaries reports every state version as not yet processed, with an empty summary and no outputs.
	UnprocessedSummaries bool
	// OldestStateFirst turns a workspace's list of state versions round.
	OldestStateFirst bool
	// UnmaskedOutputs gives the values of sensitive outputs in a state version's list of them.
	UnmaskedOutputs bool
	// OrgTokenCannotReadState denies state versions to organization tokens.
	OrgTokenCannotReadState bool

	// OnlyAdminsDownloadCode answers 404 to a download of a configuration version by a token that may only read its workspace.
	OnlyAdminsDownloadCode bool

	// NoProjectNotifications answers 404 for the notification configurations of a project.
	NoProjectNotifications bool
	// ProjectNotificationCap is the most configurations that a project may have; 20 by default.
	ProjectNotificationCap int
	// DeliveryTimeout is how long a receiver has to answer; 10 seconds by default.
	DeliveryTimeout time.Duration
	// DeliveryRetries is how many more times a failed delivery is tried.
	DeliveryRetries int
	// RepeatDeliveries sends each notification, and each request of a run task, twice.
	RepeatDeliveries bool

	// RunStep is how long a queued run takes from one status to the next; 5 milliseconds by default.
	RunStep time.Duration

	// NoTeams answers 404 on the endpoints for teams and their access.
	NoTeams bool
	// Europe has groups in place of teams: their roles are listed, and their members are not.
	Europe bool

	// NoRunTasks answers 404 on the endpoints for run tasks.
	NoRunTasks bool
	// OneTaskStage ignores the stages of an attachment and knows only its stage, as Terraform Enterprise does before v202404-1.
	OneTaskStage bool
	// FreeEdition allows one run task on ten workspaces, no global one, and no team but the owners.
	FreeEdition bool
	// NoOutcomes takes no detailed outcomes in a task's callback.
	NoOutcomes bool
	// TaskTimeout is how long a run waits for its tasks at each stage; 10 minutes by default.
	TaskTimeout time.Duration
}

// Product is a server with this API.
type Product int

// The products that can be imitated.
const (
	ProductHCP           Product = iota
	ProductEnterprise            // names itself and its version in headers
	ProductOldEnterprise         // sends no TFP-AppName
	ProductOTF                   // also has plain-text 404s, no state relationship, unnamed triggers and lax filters
)

// Window is a rate-limiting algorithm.
type Window int

// The algorithms, strictest first.
const (
	SlidingWindow Window = iota // at most the limit in any one second
	FixedWindow                 // at most the limit in each second of the clock
	TokenBucket                 // a burst of the limit, refilled evenly
)

// Paging is a way to serve a list. The API description does not promise meta.pagination on a consumer list.
type Paging int

// The ways to serve a list.
const (
	PagedWithMeta Paging = iota // in pages, with meta.pagination and links
	PagedSilently               // in pages, with neither
	Unpaged                     // whole, whichever page is asked for
)

// Download is a form of state download URL.
type Download int

// The forms of download URL.
const (
	DownloadHosted   Download = iota // on the API's host; needs the token
	DownloadRelative                 // the same, as a path only
	DownloadRedirect                 // on the API's host, redirecting to the blob
	DownloadBlob                     // the blob itself, which needs no token
)

// OlderEnterprise is a Terraform Enterprise from before projects and tag bindings. Add NoConsumers for one older still.
func OlderEnterprise() Options {
	return Options{
		Product: ProductOldEnterprise, APIVersion: "2.5", Download: DownloadBlob,
		NoProjects: true, NoTagBindings: true, NoExplorer: true, NoAllVars: true, IgnoreOnlyConfigured: true, OneTaskStage: true,
	}
}

// OTF is the independent server of that name.
func OTF() Options {
	return Options{
		Product: ProductOTF, APIVersion: "2.5", Download: DownloadRelative,
		NoProjects: true, NoTagBindings: true, NoConsumers: true, NoExplorer: true, UnprocessedSummaries: true, NoRunTasks: true,
	}
}

func (o *Options) hasProjectSharing() bool {
	return !o.NoProjects && !o.NoProjectSharing && !o.NoConsumers
}

// alwaysGlobal reports whether the server is from before sharing could be restricted.
func (o *Options) alwaysGlobal() bool { return o.NoConsumers && o.Product != ProductOTF }
