// Package browser drives Chromium for tests of the dashboard. Each method waits for what it needs, and fails the
// test if that does not come. So does any console error, uncaught exception or Content-Security-Policy violation.
package browser

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// patience is generous, for two cores under the race detector.
const patience = 60 * time.Second

// Browser is one tab of a Chromium of its own, 1440 by 900 pixels, in the light theme.
type Browser struct {
	t    testing.TB
	ctx  context.Context
	site string
}

// Start opens a browser for the site at this URL. It skips the test where Chromium is missing, unless CI=true.
func Start(t testing.TB, site string) *Browser {
	t.Helper()
	// chromedp adds --no-sandbox itself, and only as root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(find(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && isFault(m) {
				t.Errorf("browser console: %s (%s:%d)", m, m.URL, m.Line+1)
			}
		}
	}()
	t.Cleanup(func() {
		cancel()
		release()
		<-done
	})
	b := &Browser{t: t, ctx: ctx, site: site}
	b.Resize(1440, 900)
	b.Theme("light")
	return b
}

func find(t testing.TB) string {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	if name := os.Getenv("WEIR_TEST_CHROMIUM"); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const reason = "Chromium is not on PATH: install it, or set WEIR_TEST_CHROMIUM to the program"
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
	return ""
}

// isFault lets pass the refusals that tests provoke, and the connections that end with a page or a server.
func isFault(m chromedp.ConsoleMessage) bool {
	if m.Source == "network" {
		missingFile := strings.Contains(m.URL, "/static/") && strings.Contains(m.Text, "status of")
		return missingFile || strings.Contains(m.Text, "status of 500")
	}
	return m.Type == chromedp.ConsoleError || m.IsException()
}

// Do runs chromedp's own actions.
func (b *Browser) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(steps...))
}

func run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("browser: %v", err)
	}
	return result
}

// Go opens a path of the site, and waits until it has loaded.
func (b *Browser) Go(path string) {
	b.t.Helper()
	b.Do(chromedp.Navigate(b.site + path))
}

// SignIn pastes an API token or the admin token into the form.
func (b *Browser) SignIn(token string) {
	b.t.Helper()
	b.Go("/signin")
	Eval[bool](b, `document.querySelector("input[name=token]").focus(), document.execCommand("insertText", false, `+JS(token)+`)`)
	b.Press("\r")
	b.Wait(`form[action="/signout"]`)
}

// Resize sets the size of the window's content.
func (b *Browser) Resize(width, height int64) {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(width, height))
}

// Theme sets the system's theme: "light" or "dark".
func (b *Browser) Theme(name string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.t.Fatalf("browser: %v", err)
	}
}

// Screenshot saves the whole page as name.png in the folder WEIR_TEST_SCREENSHOTS, and does nothing if that is unset.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	folder := os.Getenv("WEIR_TEST_SCREENSHOTS")
	if folder == "" {
		return
	}
	Eval[bool](b, `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`)
	if err := os.WriteFile(filepath.Join(folder, name+".png"), run(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
		b.t.Fatal(err)
	}
}
