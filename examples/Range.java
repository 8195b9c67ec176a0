package shop;

/** The prices between two bounds, either of which may be open. */
public final class Range {
    private final Long lower;
    private final Long upper;

    public Range(Long lower, Long upper) {
        this.lower = lower;
        this.upper = upper;
    }

    public boolean contains(long price) {
        if (lower != null && price < lower.longValue()) {
            return false;
        }
        if (lower != null && price > upper.longValue()) {
            return false;
        }
        return true;
    }
}
