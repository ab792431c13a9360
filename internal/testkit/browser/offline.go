package browser

import (
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// GoOffline makes every request over the network fail.
func (b *Browser) GoOffline() {
	b.t.Helper()
	rules := []*network.Conditions{{DownloadThroughput: -1, UploadThroughput: -1, Offline: true}}
	if _, err := chromedp.Call(b.ctx, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: rules}); err != nil {
		b.t.Fatalf("browser: %v", err)
	}
}

// Print returns the page as a PDF.
func (b *Browser) Print() []byte {
	b.t.Helper()
	printed, err := chromedp.Call(b.ctx, page.PrintToPDF, page.PrintToPDFParams{})
	if err != nil {
		b.t.Fatalf("browser: %v", err)
	}
	return printed.Data
}
